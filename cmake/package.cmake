# The installed package: find_package(nucleate) gives the target nucleate::nucleate.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nucleate)

install(TARGETS nucleate EXPORT nucleate-targets)
install(DIRECTORY include/nucleate TYPE INCLUDE)
install(EXPORT nucleate-targets NAMESPACE nucleate:: DESTINATION ${package_dir})
write_basic_package_version_file(nucleate-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/nucleate-config.cmake ${PROJECT_BINARY_DIR}/nucleate-config-version.cmake
  DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
