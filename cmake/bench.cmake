option(KETWARP_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(NOT KETWARP_BENCH)
  return()
endif()

# The program TARGET from the sources under FOLDER. Further arguments are its libraries.
function(ketwarp_add_bench target folder)
  ketwarp_sources(sources ${folder})
  add_executable(${target} ${sources})
  ketwarp_configure(${target})
  target_link_libraries(${target} PRIVATE ketwarp::ketwarp fmt::fmt ${ARGN})
endfunction()

ketwarp_add_bench(ketwarp_bench bench/circuits)
if(KETWARP_WITH_CUDA)
  ketwarp_add_bench(ketwarp_linalg_bench bench/linalg CUDA::cudart_static CUDA::cublas CUDA::cusolver CUDA::cufft)
  target_sources(ketwarp_linalg_bench PRIVATE bench/circuits/workloads.cpp)
endif()
