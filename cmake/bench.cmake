option(KETWARP_BENCH "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})

if(KETWARP_BENCH)
  ketwarp_sources(bench_sources bench)
  add_executable(ketwarp_bench ${bench_sources})
  ketwarp_configure(ketwarp_bench)
  target_link_libraries(ketwarp_bench PRIVATE ketwarp::ketwarp fmt::fmt)
endif()
