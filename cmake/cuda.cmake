# Builds libnucleate_cuda.so, which the library loads on first use. It is one file, so nvcc is called
# directly: CMake before 3.25.2 cannot ask it for C++20.
set(NUCLEATE_CUDA AUTO CACHE STRING "Build the CUDA module: ON, OFF, or AUTO if nvcc 12 or later works")
set(NUCLEATE_CUDA_ARCHITECTURES "80;90" CACHE STRING "Machine code for these; the last also as PTX")
if(NOT NUCLEATE_CUDA OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(NUCLEATE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NUCLEATE_NVCC)
  get_filename_component(toolkit ${NUCLEATE_NVCC} REALPATH)
  get_filename_component(toolkit ${toolkit}/../.. ABSOLUTE)
  find_library(NUCLEATE_CUBLASLT NAMES cublasLt libcublasLt.so.13 libcublasLt.so.12
    HINTS ${toolkit} /usr/local/cuda PATH_SUFFIXES lib64 lib)
endif()
set(nvcc ${NUCLEATE_NVCC} -x cu -std=c++20 -ccbin ${CMAKE_CXX_COMPILER})
if(NUCLEATE_CUBLASLT AND NOT NUCLEATE_NVCC_WORKS)
  file(WRITE ${PROJECT_BINARY_DIR}/nvcc_check.cu "#include <cublasLt.h>\n#include <span>\n")
  execute_process(COMMAND ${nvcc} -c nvcc_check.cu WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(status EQUAL 0)
    set(NUCLEATE_NVCC_WORKS TRUE CACHE INTERNAL "")
  endif()
endif()
if(NOT NUCLEATE_NVCC_WORKS)
  if(NOT NUCLEATE_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "The CUDA module needs nvcc 12 or later, and cuBLASLt. ${complaint}")
  endif()
  message(STATUS "No working nvcc with cuBLASLt: the CUDA module is left out")
  return()
endif()

foreach(sm ${NUCLEATE_CUDA_ARCHITECTURES})
  list(APPEND targets --generate-code=arch=compute_${sm},code=sm_${sm})
endforeach()
list(GET NUCLEATE_CUDA_ARCHITECTURES -1 sm)
list(APPEND targets --generate-code=arch=compute_${sm},code=compute_${sm})
get_filename_component(libraries ${NUCLEATE_CUBLASLT} DIRECTORY)
get_filename_component(blas ${NUCLEATE_CUBLASLT} NAME)

set(source ${PROJECT_SOURCE_DIR}/src/backend/cuda/module/module.cpp)
set(module ${PROJECT_BINARY_DIR}/lib/libnucleate_cuda.so)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# --fmad=false: results are the same bytes as the CPU's only if the GPU rounds as the source says.
add_custom_command(OUTPUT ${module}
  COMMAND ${nvcc} -O3 -lineinfo --fmad=false --expt-relaxed-constexpr --threads 0 ${targets}
    -Werror cross-execution-space-call
    -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
    "-DNUCLEATE_VERSION=\"${PROJECT_VERSION}\"" -MD -MF ${module}.d
    -shared -Xcompiler=-fPIC,-fvisibility=hidden ${source} -o ${module}
    -L${libraries} -l:${blas} -Xlinker=-rpath=${libraries},--no-undefined,--exclude-libs=ALL
  DEPENDS ${source} DEPFILE ${module}.d COMMENT "Building the CUDA module" VERBATIM)
add_custom_target(nucleate_cuda ALL DEPENDS ${module})

if(NOT SKBUILD)
  install(PROGRAMS ${module} TYPE LIB)
endif()
install(PROGRAMS ${module} DESTINATION nucleate COMPONENT python EXCLUDE_FROM_ALL)
