# Builds libnucleate_cuda.so, which the library loads on first use. nvcc 13.0 stops at C++20 and at
# GCC 15, so the module and the headers that it includes keep to those. The environment variable
# CUDAHOSTCXX names a compiler for it, if its default will not do.
set(NUCLEATE_CUDA AUTO CACHE STRING "Build the CUDA module: ON, OFF, or AUTO if nvcc 12 or later works")
set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "The GPUs to compile for")
if(NOT NUCLEATE_CUDA OR CMAKE_CROSSCOMPILING)
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 12)
endif()
if(NOT TARGET CUDA::cublasLt)
  set(needs "nvcc 12 or later with a host compiler that it accepts (see CUDAHOSTCXX), and cuBLASLt")
  if(NOT NUCLEATE_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "The CUDA module needs ${needs}")
  endif()
  message(STATUS "The CUDA module is left out: it needs ${needs}")
  return()
endif()

set(source ${PROJECT_SOURCE_DIR}/src/backend/cuda/module/module.cpp)
set_source_files_properties(${source} PROPERTIES LANGUAGE CUDA)
add_library(nucleate_cuda MODULE ${source})
set_target_properties(nucleate_cuda PROPERTIES CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
target_include_directories(nucleate_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(nucleate_cuda PRIVATE NUCLEATE_VERSION="${PROJECT_VERSION}")
# --fmad=false: results are the same bytes as the CPU's only if the GPU rounds as the source says.
target_compile_options(nucleate_cuda PRIVATE --fmad=false -lineinfo --expt-relaxed-constexpr
  --threads=0 --Werror=cross-execution-space-call)
target_link_options(nucleate_cuda PRIVATE LINKER:--no-undefined,--exclude-libs=ALL)
target_link_libraries(nucleate_cuda PRIVATE CUDA::cublasLt)

if(NOT SKBUILD)
  install(TARGETS nucleate_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(TARGETS nucleate_cuda LIBRARY DESTINATION nucleate COMPONENT python EXCLUDE_FROM_ALL)
