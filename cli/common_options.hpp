// The options that several commands take.
#pragma once

#include <ketwarp/options.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

[[nodiscard]] OptionSpec circuit_argument();
[[nodiscard]] OptionSpec json_option();
[[nodiscard]] OptionSpec hamiltonian_option();
// Where and how to compute.
[[nodiscard]] Command with_backend_options(Command command);
// Those, and the values of a circuit's parameters.
[[nodiscard]] Command with_simulation_options(Command command);

// The progress callback of the result draws on `console`.
[[nodiscard]] Options read_backend_options(const Arguments& arguments, Console& console);

}  // namespace ketwarp::cli
