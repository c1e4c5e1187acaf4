# The libFuzzer programs fuzz_NAME from tests/fuzz/NAME.cpp, each with little more than the reader it tries.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "KETWARP_FUZZ needs clang; scripts/fuzz sets it up")
endif()

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS KETWARP_WITH_CUDA=0)
add_link_options(${sanitizers} -fsanitize=fuzzer)
link_libraries(Boost::headers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ketwarp_unicode gomp)

# A copy of the limits in which those on work are low, so that inputs reach them in milliseconds.
file(READ circuits/text/limits.hpp limits)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS circuits/text/limits.hpp)
function(ketwarp_lower_limit name value)
  if(NOT limits MATCHES " ${name} = ")
    message(FATAL_ERROR "circuits/text/limits.hpp has no ${name}")
  endif()
  string(REGEX REPLACE " ${name} = [^;]+" " ${name} = ${value}" limits "${limits}")
  set(limits "${limits}" PARENT_SCOPE)
endfunction()
ketwarp_lower_limit(kMaxGates 2000)
ketwarp_lower_limit(kMaxExpansionSteps 100000)
ketwarp_lower_limit(kMaxWhileTurns 200)
ketwarp_lower_limit(kMaxFormulaTerms 2000)
ketwarp_lower_limit(kMaxSubstitutedTerms 20000)
ketwarp_lower_limit(kMaxAngleNodes 10000)
file(CONFIGURE OUTPUT lowered/circuits/text/limits.hpp CONTENT "${limits}" @ONLY)
include_directories(${PROJECT_BINARY_DIR}/lowered . linalg/include circuits/include simulator/include
                    algorithms/include)

# A fuzzer takes from these archives only what its reader uses.
ketwarp_sources(sources linalg/runtime)
set(arrays npy npy_elements npy_header array shape transfer elementwise gpu_absent cpu/loops)
list(TRANSFORM arrays REPLACE ".+" "linalg/arrays/\\0.cpp")
add_library(array_readers STATIC ${sources} ${arrays})

ketwarp_sources(sources circuits)
list(FILTER sources EXCLUDE REGEX "/(drawing|writers|passes)/")
add_library(circuit_readers STATIC ${sources} algorithms/optimizers/checkpoints/format.cpp
            algorithms/optimizers/checkpoints/digest.cpp)
ketwarp_join_folders(circuit_readers)
target_link_libraries(circuit_readers array_readers)

foreach(name checkpoint graph json noise npy observable parameters qasm table)
  add_executable(fuzz_${name} tests/fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name} circuit_readers)
endforeach()
