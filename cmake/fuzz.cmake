# The libFuzzer programs fuzz_NAME from tests/fuzz/NAME.cpp, each with little more than the reader it tries.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "KETWARP_FUZZ needs clang; scripts/fuzz sets it up")
endif()

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS KETWARP_WITH_CUDA=0)
add_link_options(${sanitizers} -fsanitize=fuzzer)
link_libraries(Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ketwarp_unicode)

# A copy of the limits in which those on work are low, so that inputs reach them in milliseconds.
file(READ circuits/limits.hpp limits)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS circuits/limits.hpp)
function(ketwarp_lower_limit name value)
  if(NOT limits MATCHES " ${name} = ")
    message(FATAL_ERROR "circuits/limits.hpp has no ${name}")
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
file(CONFIGURE OUTPUT lowered/circuits/limits.hpp CONTENT "${limits}" @ONLY)
include_directories(${PROJECT_BINARY_DIR}/lowered . linalg/include circuits/include simulator/include)

# Moves the sources of circuits/ that match PATTERN into the library TARGET, so that a fuzzer builds only its own.
ketwarp_sources(unused circuits)
list(FILTER unused EXCLUDE REGEX "/(drawing|writers)/|/trotter.cpp")
function(ketwarp_add_readers target pattern)
  set(sources ${unused})
  list(FILTER sources INCLUDE REGEX ${pattern})
  list(REMOVE_ITEM unused ${sources})
  set(unused ${unused} PARENT_SCOPE)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} ${ARGN})
endfunction()

function(ketwarp_add_fuzzers readers)
  foreach(name ${ARGN})
    add_executable(fuzz_${name} tests/fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} ${readers})
  endforeach()
endfunction()

ketwarp_add_readers(text_readers "/(text|tables|hamiltonians|chemistry)/|/(pauli_sum|json_document).cpp")
ketwarp_add_fuzzers(text_readers observable graph table parameters)

ketwarp_add_readers(noise_readers "/(noise|gates)/|/json_fields.cpp" text_readers)
ketwarp_add_fuzzers(noise_readers noise)

ketwarp_add_readers(circuit_readers "." noise_readers)
ketwarp_add_fuzzers(circuit_readers qasm json)

set(sources npy npy_elements npy_header atomic_file array shape transfer elementwise memory host device fork gpu_absent
            cpu/loops cpu/thread_limit)
list(TRANSFORM sources REPLACE ".+" "linalg/\\0.cpp")
add_library(array_readers STATIC ${sources})
ketwarp_add_fuzzers(array_readers npy)

add_library(checkpoint_reader STATIC simulator/variational/checkpoints/format.cpp
            simulator/variational/checkpoints/digest.cpp)
target_link_libraries(checkpoint_reader circuit_readers)
ketwarp_add_fuzzers(checkpoint_reader checkpoint)
