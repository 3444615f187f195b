cmake_minimum_required(VERSION 3.22)
project(example C)

find_package(OpenCL REQUIRED CONFIG)
add_library(example SHARED example.c)
target_link_libraries(example PRIVATE OpenCL::OpenCL)
