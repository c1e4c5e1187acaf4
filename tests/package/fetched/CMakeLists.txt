cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(ketwarp GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(ketwarp)

# Only to save time: ccache knows joined files by their place in the build folder, which differs here.
foreach(part circuits simulator algorithms c_objects)
  target_compile_options(ketwarp_${part} PRIVATE -O0)
endforeach()

add_executable(program ../embed.cpp)
target_link_libraries(program PRIVATE ketwarp::ketwarp)
