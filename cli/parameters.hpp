#pragma once

#include <vector>

#include <ketwarp/circuit.hpp>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

[[nodiscard]] bool has_parameters(const Arguments& arguments);

// The values of --params, overridden by those of --param, in the circuit's order of declaration.
[[nodiscard]] std::vector<double> load_parameters(const Arguments& arguments, const Circuit& circuit);

}  // namespace ketwarp::cli
