// One reader for each format. Each takes the scanner at the first thing that is not blank.
#pragma once

#include <ketwarp/hamiltonian.hpp>

#include "circuits/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

// Also OpenFermion's printed form, which differs only in its brackets.
[[nodiscard]] Hamiltonian read_pauli_text(Scanner& scanner);
[[nodiscard]] Hamiltonian read_qiskit_list(Scanner& scanner);

}  // namespace ketwarp::detail
