// Reads what a command line names: files, standard input, or text given in place.
#pragma once

#include <optional>
#include <string>

#include <ketwarp/circuit.hpp>
#include <ketwarp/hamiltonian.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

// A path of "-" is standard input, which can be read once. Rank 0 reads for all.
[[nodiscard]] std::string read_text(const std::string& path);

// --first-qubit and --spin-order, for each command that reads a Hamiltonian or an observable.
[[nodiscard]] Command with_observable_options(Command command);
[[nodiscard]] std::optional<SpinOrder> read_spin_order(const Arguments& arguments);

// `argument` is a file if there is one of that name, and the text itself otherwise.
[[nodiscard]] Hamiltonian load_hamiltonian(const std::string& argument, const Arguments& arguments,
                                           Console& console);

// `argument` on one short line, for a table or a message.
[[nodiscard]] std::string observable_label(const std::string& argument);

}  // namespace ketwarp::cli
