// The options that say which of a Hamiltonian's states are meant.
#pragma once

#include <ketwarp/electrons.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

// --electrons, --spin and --symmetry.
[[nodiscard]] Command with_electron_options(Command command);
// Those, and --spin-order, --spin-squared and --reference where a command has them.
[[nodiscard]] SectorRequest read_sector(const Arguments& arguments, int qubits);

}  // namespace ketwarp::cli
