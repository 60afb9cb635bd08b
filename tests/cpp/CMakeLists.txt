if(CMAKE_CROSSCOMPILING)
  # Debian has no GoogleTest built for the target, but it ships the sources.
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -O0)
else()
  find_package(GTest REQUIRED)
endif()

add_executable(nucleate_tests
  ascend_test.cpp checkpoint_test.cpp conformance_test.cpp core_test.cpp cost_conformance_test.cpp
  kmeans_test.cpp kmedoids_test.cpp line_test.cpp lloyd_test.cpp rows_test.cpp search_test.cpp
  spread_test.cpp subcluster_test.cpp)
target_include_directories(nucleate_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(nucleate_tests PRIVATE ${NUCLEATE_WARNINGS} -O1)
target_link_libraries(nucleate_tests PRIVATE nucleate GTest::gtest_main)

# The VNNI sets again, with SIMDe in place of their one instruction, for machines without it.
if(NUCLEATE_HAS_AVX2)
  foreach(name avx_vnni avx512_vnni)
    nucleate_add_kernels(emulated_${name} emulated/${name}.hpp ${NUCLEATE_AVX2_FLAGS} -O1)
    target_include_directories(nucleate_emulated_${name} PRIVATE .)
    target_sources(nucleate_tests PRIVATE $<TARGET_OBJECTS:nucleate_emulated_${name}>)
  endforeach()
  target_compile_definitions(nucleate_tests PRIVATE NUCLEATE_HAS_EMULATED_SETS)
endif()

add_subdirectory(../stand_ins/ascend ascend_stand_in)
target_link_libraries(nucleate_tests PRIVATE nucleate_ascend_stand_in)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(../stand_ins/cuda cuda_stand_in)
  target_sources(nucleate_tests PRIVATE cuda_test.cpp)
  target_link_libraries(nucleate_tests PRIVATE nucleate_cuda_stand_in)
endif()

include(GoogleTest)
gtest_discover_tests(nucleate_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

foreach(name avx2 avx_vnni avx512_vnni neon_dot)
  if(TARGET nucleate_${name} AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    add_test(NAME Symbols.${name}_shares_none
      COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DSET=${name}
              "-DOBJECTS=$<TARGET_OBJECTS:nucleate_${name}>"
              -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
  endif()
endforeach()
