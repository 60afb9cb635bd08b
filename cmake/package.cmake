# The installed package: find_package(nucleate) gives the target nucleate::nucleate.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nucleate)

install(TARGETS nucleate EXPORT nucleate-targets FILE_SET HEADERS)
install(EXPORT nucleate-targets NAMESPACE nucleate:: DESTINATION ${package_dir})
write_basic_package_version_file(nucleate-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/nucleate-config.cmake ${PROJECT_BINARY_DIR}/nucleate-config-version.cmake
  DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

# `cpack --config BUILD/CPackConfig.cmake` makes a Debian package of the same files.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nucleate project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The modules are optional, so their libraries are no dependencies, and dpkg-shlibdeps is not used.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, zlib1g")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
set(CPACK_STRIP_FILES ON)
include(CPack)
