# A libFuzzer target for each parser, under AddressSanitizer and UBSan. It is a project by itself,
# since it needs Clang and only a small part of the library.
cmake_minimum_required(VERSION 4.4)
project(nucleate_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

set(root ${PROJECT_SOURCE_DIR}/../..)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/io/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(input|output|shards).cpp")
foreach(name buffer cpu_allowance names rows/matrix rows/sparse_rows rows/stored_rows thread_team workers)
  list(APPEND sources ${root}/src/core/${name}.cpp)
endforeach()

add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -ffunction-sections
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_executable(fuzz parsers.cpp ${sources})
target_include_directories(fuzz PRIVATE ${root}/include ${root}/src)
target_compile_definitions(fuzz PRIVATE NUCLEATE_VERSION="fuzz")
target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(fuzz PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
