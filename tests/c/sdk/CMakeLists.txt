cmake_minimum_required(VERSION 3.16)
project(client C)

# MODE is empty, for CMake's own FindOpenCL, or CONFIG.
find_package(OpenCL 1.2 REQUIRED ${MODE})

add_executable(shared main.c)
target_link_libraries(shared OpenCL::OpenCL)

if(MODE)
  add_executable(static main.c)
  target_link_libraries(static OpenCL::Static)
endif()
