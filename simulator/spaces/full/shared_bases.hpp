// Observables that are all diagonal in one product basis, such as X on each qubit. A copy of the state,
// turned into that basis, gives them from one read.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {

struct SharedBasis {
  LoweredCircuit turn;
  std::vector<std::size_t> places;  // among the observables
  std::vector<PauliSum> diagonal;   // what they are after the turn
};

// Only those bases that enough observables share to repay the turn. None is the computational one.
[[nodiscard]] std::vector<SharedBasis> shared_bases(std::span<const PauliSum> observables, int qubits);

}  // namespace ketwarp::detail
