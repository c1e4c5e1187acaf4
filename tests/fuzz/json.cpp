#include "tests/fuzz/circuit_trial.hpp"

// Ours and QClojure's. Other inputs would wander off into OpenQASM, which has its own target.
void ketwarp::fuzz::try_input(std::string_view bytes) {
  if (bytes.starts_with('{') || bytes.starts_with('[')) try_circuit(bytes);
}
