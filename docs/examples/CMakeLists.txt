cmake_minimum_required(VERSION 3.25)
project(hosts C CXX)

if(NOT TARGET udfkit::host)
  find_package(udfkit REQUIRED COMPONENTS loader)
endif()

add_executable(host_c host.c)
target_link_libraries(host_c PRIVATE udfkit::host)

add_executable(host_cpp host.cpp)
target_link_libraries(host_cpp PRIVATE udfkit::loader)
