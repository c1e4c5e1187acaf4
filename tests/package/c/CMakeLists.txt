cmake_minimum_required(VERSION 3.22)
project(installed_from_c LANGUAGES C)

find_package(ketwarp REQUIRED)
add_executable(program ${EXAMPLES}/c/variational_loop.c)
target_link_libraries(program PRIVATE ketwarp::ketwarp m)
