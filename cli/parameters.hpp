#pragma once

#include <map>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

[[nodiscard]] bool has_parameters(const Arguments& arguments);

// The values of --param alone.
[[nodiscard]] std::map<std::string, double> typed_parameters(const Arguments& arguments);
// The values of --params, overridden by those of --param. A list in the file is for these `names`.
[[nodiscard]] std::map<std::string, double> given_parameters(const Arguments& arguments,
                                                             const std::vector<std::string>& names);
// Those for all of the circuit's parameters, in order of declaration.
[[nodiscard]] std::vector<double> load_parameters(const Arguments& arguments, const Circuit& circuit);

}  // namespace ketwarp::cli
