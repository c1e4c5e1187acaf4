cmake_minimum_required(VERSION 3.22)
project(ketwarp VERSION 0.2.0 LANGUAGES CXX)

option(KETWARP_CUDA "Build the GPU back end if a CUDA toolkit is found" ON)
option(KETWARP_ONE_ARCHITECTURE "Compile kernels for this machine's GPU only (sm_90 if it has none)" OFF)
option(KETWARP_CLI "Build the ketwarp program" ${PROJECT_IS_TOP_LEVEL})
option(KETWARP_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(KETWARP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KETWARP_INSTALL "Build what cmake --install and cpack need" ${PROJECT_IS_TOP_LEVEL})
option(KETWARP_JOIN_FOLDERS "Compile neighbouring files as one, which is quicker" ON)
set(KETWARP_SANITIZE "" CACHE STRING "Build with clang's sanitizers, such as thread; scripts/sanitize sets it up")
option(KETWARP_FUZZ "Build only the readers' fuzz targets, with clang and its sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(KETWARP_CCACHE ccache)
  if(KETWARP_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${KETWARP_CCACHE})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${KETWARP_CCACHE})
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/cuda.cmake)
include(cmake/targets.cmake)
if(KETWARP_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

# Only the headers of Boost.Multiprecision.
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
# RapidJSON's headers decode text, and utf8proc compares names. Its archive spares users a library at run time.
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/encodedstream.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
add_library(ketwarp_unicode INTERFACE IMPORTED)
target_include_directories(ketwarp_unicode INTERFACE ${RAPIDJSON_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(ketwarp_unicode INTERFACE ${UTF8PROC_LIBRARY})
if(KETWARP_FUZZ)
  include(cmake/fuzz.cmake)
  return()
endif()
find_package(hwy REQUIRED)
# Always the shared library: part of it is under the LGPL.
find_package(NLopt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
# LBFGS++ is headers only, with no package file.
find_path(LBFGSPP_INCLUDE_DIR LBFGSpp/BFGSMat.h REQUIRED)
add_library(ketwarp_lbfgspp INTERFACE IMPORTED)
target_include_directories(ketwarp_lbfgspp INTERFACE ${LBFGSPP_INCLUDE_DIR})

ketwarp_add_layer(linalg PRIVATE Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Eigen's own threads would make last bits depend on their number, and its templates differ between layers.
target_compile_definitions(ketwarp_linalg PRIVATE EIGEN_DONT_PARALLELIZE)
if(KETWARP_WITH_CUDA)
  # cuBLAS, cuSOLVER, cuFFT and NVRTC are never linked, but loaded on first use.
  set_source_files_properties(linalg/runtime/cuda/library.cpp PROPERTIES COMPILE_DEFINITIONS
    "KETWARP_CUDA_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
endif()
ketwarp_add_layer(circuits PUBLIC ketwarp_linalg
                  PRIVATE Boost::headers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ketwarp_unicode)
ketwarp_add_layer(kernels PUBLIC ketwarp_linalg
                  PRIVATE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX Threads::Threads)
ketwarp_add_layer(simulator PUBLIC ketwarp_linalg ketwarp_circuits Eigen3::Eigen
                  PRIVATE ketwarp_kernels fmt::fmt Threads::Threads)
ketwarp_add_layer(algorithms PUBLIC ketwarp_simulator
                  PRIVATE ketwarp_kernels fmt::fmt ketwarp_lbfgspp NLopt::nlopt Threads::Threads)
# The files with the hot loops stay apart, since the compiler inlines less in a large one.
ketwarp_sources(sources linalg/arrays/cpu)
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Each group takes under half a minute to compile.
ketwarp_join_folders(ketwarp_linalg "linalg/(runtime|arrays|solvers)")
ketwarp_join_folders(ketwarp_circuits "circuits/(text|model.*|chemistry)" "circuits/(expansion.*|noise|passes|building)"
                     "circuits/formats/(writers|drawing|qasm)" "circuits/formats.*")
ketwarp_join_folders(ketwarp_simulator "simulator/(lowering|planner|ranks|placement|rows)" "simulator/spaces/sector.*"
                     "simulator/(spaces(/full.*|/density)?|prepare|states)" "simulator/(shots|batches|models)"
                     "simulator/(reductions|wide|reports)")
ketwarp_join_folders(ketwarp_algorithms "algorithms/(optimizers.*|vqe)" "algorithms.*")
include(cmake/kernels.cmake)

if(KETWARP_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  foreach(layer linalg circuits kernels)
    ketwarp_add_tests(${layer} ketwarp_${layer})
  endforeach()
  # The tests of the algorithms share the simulator's engines and fixtures, and so its program.
  ketwarp_add_tests(simulator ketwarp_algorithms)
  ketwarp_sources(sources tests/algorithms)
  target_sources(ketwarp_simulator_tests PRIVATE ${sources})
  ketwarp_add_tests(threads ketwarp_algorithms)
  # These stand between the layers and the system, so that its calls can fail. _Znwm is operator new.
  ketwarp_add_tests(faults ketwarp_algorithms)
  set(wrapped _Znwm malloc posix_memalign open)
  if(KETWARP_WITH_CUDA)
    list(APPEND wrapped cudaMalloc cudaMallocFromPoolAsync cudaHostAlloc cudaStreamBeginCapture dlopen)
  endif()
  list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
  target_link_options(ketwarp_faults_tests PRIVATE ${wrapped})
  # These also reach into the kernels, and choose among the instruction sets.
  target_link_libraries(ketwarp_simulator_tests PRIVATE ketwarp_kernels hwy::hwy)
  target_sources(ketwarp_simulator_tests PRIVATE bench/circuits/workloads.cpp)
  foreach(layer linalg circuits simulator)
    ketwarp_join_folders(ketwarp_${layer}_tests)
  endforeach()
  include(tests/stress/stress.cmake)
  # Only compiled, so that they keep up with the readers. scripts/fuzz runs them.
  ketwarp_sources(sources tests/fuzz)
  add_library(ketwarp_fuzz_targets OBJECT ${sources})
  ketwarp_configure(ketwarp_fuzz_targets)
  target_compile_options(ketwarp_fuzz_targets PRIVATE -O0)
  target_link_libraries(ketwarp_fuzz_targets PRIVATE ketwarp_algorithms)
endif()

include(bindings/c/c.cmake)
# The one target that other projects link: all layers, and the C interface.
add_library(ketwarp::ketwarp ALIAS ketwarp_c_static)

include(cmake/programs.cmake)
include(cmake/mpi.cmake)
include(cmake/bench.cmake)
include(bindings/python/python.cmake)
if(KETWARP_INSTALL AND NOT SKBUILD)
  include(cmake/package/install.cmake)
endif()
