# The ketwarp program and the examples. They use the library as any other program would.
if(KETWARP_CLI)
  find_package(CLI11 REQUIRED)
  ketwarp_sources(sources cli)
  add_executable(ketwarp ${sources})
  ketwarp_configure(ketwarp)
  # Nothing here is hot, and the parsers' templates take twice as long to compile at -O3.
  target_compile_options(ketwarp PRIVATE $<$<CONFIG:Release>:-O1>)
  set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS KETWARP_VERSION="${PROJECT_VERSION}")
  target_link_libraries(ketwarp PRIVATE ketwarp::ketwarp CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
endif()

if(KETWARP_EXAMPLES)
  add_executable(own_optimizer examples/own_optimizer.cpp)
  ketwarp_configure(own_optimizer)
  target_link_libraries(own_optimizer PRIVATE ketwarp::ketwarp)
  add_executable(qaoa_example examples/qaoa.cpp)
  ketwarp_configure(qaoa_example)
  target_link_libraries(qaoa_example PRIVATE ketwarp::ketwarp)
endif()

if(KETWARP_TESTS AND KETWARP_EXAMPLES)
  add_test(NAME example COMMAND own_optimizer)
  add_test(NAME qaoa_example COMMAND qaoa_example WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(qaoa_example PROPERTIES PASS_REGULAR_EXPRESSION
    "expected cut 10\\.3868.*sampled is 12, and the optimum 12.*likeliest string")
endif()

if(KETWARP_TESTS AND KETWARP_CLI)
  ketwarp_add_tests(cli ketwarp_linalg nlohmann_json::nlohmann_json)
  add_dependencies(ketwarp_cli_tests ketwarp)
endif()
