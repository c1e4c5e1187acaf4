# ketwarp_stress, and the slice of it that every change must pass. scripts/stress and scripts/test-gpu run more.
ketwarp_sources(sources tests/stress)
add_executable(ketwarp_stress ${sources} tests/simulator/engine/body_on_host.cpp tests/simulator/engine/engines.cpp
               tests/simulator/engine/random_inputs.cpp tests/simulator/reductions/shallow.cpp
               tests/simulator/sector/conserving.cpp)
ketwarp_configure(ketwarp_stress)
ketwarp_join_folders(ketwarp_stress)
target_compile_options(ketwarp_stress PRIVATE -O1)
target_link_libraries(ketwarp_stress PRIVATE ketwarp_algorithms Eigen3::Eigen fmt::fmt GTest::gtest GTest::gmock
                      ketwarp_kernels hwy::hwy)

add_test(NAME stress_random COMMAND ketwarp_stress random cpu 0 1500)
foreach(kind sectors reductions)
  add_test(NAME stress_${kind} COMMAND ketwarp_stress ${kind} cpu 0 500)
endforeach()
foreach(precision double single)
  add_test(NAME stress_known_${precision} COMMAND ketwarp_stress known cpu ${precision} 20)
  add_test(NAME stress_drift_${precision} COMMAND ketwarp_stress drift cpu ${precision} 10 50000)
endforeach()
