# The formats that only the command line reads and writes. The model file is in the library.
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(nucleate_io STATIC
  column_choice.cpp gzip.cpp input.cpp output.cpp shards.cpp
  text/cells.cpp text/dialect.cpp text/layout.cpp text/number_names.cpp text/numbers.cpp
  text/records.cpp text/roles.cpp text/text_distances.cpp text/text_table.cpp
  vectors/array_rows.cpp vectors/formats.cpp vectors/npy.cpp vectors/safetensors.cpp
  vectors/stored_array.cpp)
target_include_directories(nucleate_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(nucleate_io PRIVATE ${NUCLEATE_WARNINGS})
set_source_files_properties(vectors/safetensors.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(nucleate_io PUBLIC nucleate PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
nucleate_compile_by_folder(nucleate_io)
