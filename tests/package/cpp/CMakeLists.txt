cmake_minimum_required(VERSION 3.22)
project(installed_from_cpp LANGUAGES CXX)

find_package(ketwarp 0 REQUIRED)
add_executable(program ../embed.cpp)
target_link_libraries(program PRIVATE ketwarp::ketwarp)
