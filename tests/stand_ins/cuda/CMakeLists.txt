# The CUDA module's own source, compiled for the host. It has the module's name, so a process that has
# loaded it uses it in place of the real one. It is never installed.
add_library(nucleate_cuda_stand_in SHARED
  ${PROJECT_SOURCE_DIR}/src/backend/cuda/module/module.cpp blas.cpp runtime.cpp warps.cpp)
set_target_properties(nucleate_cuda_stand_in PROPERTIES
  OUTPUT_NAME nucleate_cuda CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_ins)
target_include_directories(nucleate_cuda_stand_in
  PUBLIC . PRIVATE .. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(nucleate_cuda_stand_in
  PRIVATE NUCLEATE_VERSION="${PROJECT_VERSION}" INTERFACE NUCLEATE_HAS_CUDA_STAND_IN)
# Sanitizers cannot follow its coroutines. Guard pages do their work.
target_compile_options(nucleate_cuda_stand_in PRIVATE
  ${NUCLEATE_WARNINGS} -O2 -fno-sanitize=all -fcf-protection=none)
