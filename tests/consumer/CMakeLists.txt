# A user's project, built against the installed package.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

find_package(nucleate REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE nucleate::nucleate)
