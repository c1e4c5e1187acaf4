#pragma once

#include <span>

#include <ketwarp/pauli_sum.hpp>

#include "kernels/layout.hpp"
#include "kernels/pauli_table.hpp"

namespace ketwarp::detail {

// Throws if the observable names a qubit that the state lacks.
void check_observable(const PauliSum& observable, int qubits);

[[nodiscard]] PauliTable place_observable(const PauliSum& observable, const Layout& layout);
// As the several sums of one table.
[[nodiscard]] PauliTable place_observables(std::span<const PauliSum> observables, const Layout& layout);

// Returns `value`, or throws: an optimiser is never handed an infinity or a NaN.
double finite_result(double value);

}  // namespace ketwarp::detail
