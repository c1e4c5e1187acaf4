cmake_minimum_required(VERSION 3.22)
project(installed_with_mpi LANGUAGES CXX)

find_package(ketwarp REQUIRED COMPONENTS mpi)
add_executable(program ../on_ranks.cpp)
target_link_libraries(program PRIVATE ketwarp::mpi)
