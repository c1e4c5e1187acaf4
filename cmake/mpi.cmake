# ketwarp::mpi, the program's use of it, and their tests. Nothing else depends on MPI.
option(KETWARP_MPI "Build the MPI back end if an MPI library is found" ON)

set(KETWARP_WITH_MPI OFF)
if(KETWARP_MPI AND NOT SKBUILD)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  set(KETWARP_WITH_MPI ${MPI_CXX_FOUND})
endif()
set_source_files_properties(cli/job.cpp PROPERTIES COMPILE_DEFINITIONS KETWARP_WITH_MPI=$<BOOL:${KETWARP_WITH_MPI}>)
if(NOT KETWARP_WITH_MPI)
  message(STATUS "ketwarp: building without MPI (no MPI 3.0 or later, or KETWARP_MPI is off)")
  return()
endif()
message(STATUS "ketwarp: building with MPI ${MPI_CXX_VERSION}")

ketwarp_add_layer(mpi PUBLIC ketwarp_algorithms MPI::MPI_CXX PRIVATE fmt::fmt)
add_library(ketwarp::mpi ALIAS ketwarp_mpi)
if(KETWARP_CLI)
  target_link_libraries(ketwarp PRIVATE $<LINK_ONLY:ketwarp_mpi>)
endif()

# It needs a launcher, so scripts/test-ranks runs it, and ctest does not.
if(KETWARP_TESTS)
  ketwarp_sources(sources tests/ranks)
  add_executable(ketwarp_ranks_tests ${sources} tests/simulator/engine/body_on_host.cpp
                 tests/simulator/engine/engines.cpp tests/simulator/engine/random_inputs.cpp)
  ketwarp_configure(ketwarp_ranks_tests)
  ketwarp_join_folders(ketwarp_ranks_tests)
  target_compile_options(ketwarp_ranks_tests PRIVATE -O1)
  target_link_libraries(ketwarp_ranks_tests PRIVATE ketwarp::mpi ketwarp_kernels hwy::hwy Eigen3::Eigen fmt::fmt
                        GTest::gtest GTest::gmock)
endif()
