#include "tests/fuzz/circuit_trial.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) { try_circuit(bytes); }
