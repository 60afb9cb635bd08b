# File formats, for the command line. Not part of the installed library.
add_library(nucleate_io STATIC EXCLUDE_FROM_ALL
  fields.cpp file_bytes.cpp npy.cpp output.cpp table.cpp text.cpp whole_file.cpp)
target_include_directories(nucleate_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(nucleate_io PRIVATE ${NUCLEATE_WARNINGS})
target_link_libraries(nucleate_io PUBLIC nucleate)
