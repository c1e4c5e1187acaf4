// Reads what a command line names: files, standard input, or text given in place.
#pragma once

#include <string>

#include <ketwarp/circuit.hpp>
#include <ketwarp/hamiltonian.hpp>

namespace ketwarp::cli {

// A path of "-" is standard input, which can be read once. Rank 0 reads for all.
[[nodiscard]] std::string read_text(const std::string& path);

// `argument` is a file if there is one of that name, and the text itself otherwise.
[[nodiscard]] Hamiltonian load_hamiltonian(const std::string& argument);
// The same, for an operator that must fit in a circuit's `qubits`.
[[nodiscard]] PauliSum load_observable(const std::string& argument, int qubits);

// `argument` on one short line, for a table or a message.
[[nodiscard]] std::string observable_label(const std::string& argument);

}  // namespace ketwarp::cli
