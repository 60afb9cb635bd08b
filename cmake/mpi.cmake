# libnucleate_mpi, which the command line loads when mpirun starts it. Nothing else links MPI.
set(NUCLEATE_MPI AUTO CACHE STRING "Build the command line's MPI module: ON, OFF, or AUTO if found")
if(NOT NUCLEATE_MPI OR NOT NUCLEATE_CLI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
if(NUCLEATE_MPI STREQUAL AUTO)
  find_package(MPI QUIET COMPONENTS CXX)
else()
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
  return()
endif()

add_library(nucleate_mpi MODULE ${PROJECT_SOURCE_DIR}/src/distributed/mpi_module.cpp)
set_target_properties(nucleate_mpi PROPERTIES CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(nucleate_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(nucleate_mpi PRIVATE NUCLEATE_VERSION="${PROJECT_VERSION}")
target_compile_options(nucleate_mpi PRIVATE ${NUCLEATE_WARNINGS})
target_link_libraries(nucleate_mpi PRIVATE MPI::MPI_CXX)
install(TARGETS nucleate_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
