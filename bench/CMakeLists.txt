# scripts/bench builds it, and cpp_calls.py loads it.
add_library(nucleate_bench MODULE EXCLUDE_FROM_ALL cpp_calls.cpp)
set_target_properties(nucleate_bench PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_options(nucleate_bench PRIVATE ${NUCLEATE_WARNINGS})
target_link_libraries(nucleate_bench PRIVATE nucleate)
