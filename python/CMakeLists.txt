find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  bind_devices.cpp bind_kmeans.cpp bind_medoids.cpp
  bind_minibatch.cpp bind_models.cpp bind_scores.cpp bind_subcluster.cpp native.cpp points.cpp)
nucleate_compile_by_folder(_native)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(_native PRIVATE ${NUCLEATE_WARNINGS})
target_link_libraries(_native PRIVATE nucleate)
# The library stays private, so calls within it are direct.
target_link_options(_native PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs=ALL>)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)
foreach(module nucleate_ascend nucleate_cuda)
  if(TARGET ${module})
    add_dependencies(_native ${module})
  endif()
endforeach()

# `cmake --install build --component python --prefix DIR` puts the package in DIR.
install(TARGETS _native LIBRARY DESTINATION nucleate COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY nucleate DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
  PATTERN __pycache__ EXCLUDE)
