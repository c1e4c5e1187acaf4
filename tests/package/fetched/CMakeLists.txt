cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(ketwarp GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(ketwarp)

add_executable(program ../embed.cpp)
target_link_libraries(program PRIVATE ketwarp::ketwarp)
