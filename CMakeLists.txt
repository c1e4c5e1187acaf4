cmake_minimum_required(VERSION 3.22)
project(ketwarp VERSION 0.0.1 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(KETWARP_CUDA "Build the GPU back end if a CUDA toolkit is found" ON)
option(KETWARP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/cuda.cmake)
include(cmake/targets.cmake)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

ketwarp_add_layer(linalg PRIVATE fmt::fmt)
ketwarp_add_layer(circuits PUBLIC ketwarp_linalg PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
ketwarp_add_layer(kernels PUBLIC ketwarp_linalg
                  PRIVATE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
ketwarp_add_layer(simulator PUBLIC ketwarp_circuits Eigen3::Eigen PRIVATE ketwarp_kernels fmt::fmt)
include(cmake/kernels.cmake OPTIONAL)

if(KETWARP_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  foreach(layer linalg circuits kernels simulator)
    ketwarp_add_tests(${layer} ketwarp_${layer})
  endforeach()
endif()
