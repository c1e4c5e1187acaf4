#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/shots/paths.hpp"

namespace ketwarp::test {

using KeyChances = std::map<std::string, double>;

// Follows every way with a dense density matrix. Its gates must be small matrices, or turn about Z.
[[nodiscard]] KeyChances exact_chances(detail::ShotPaths& paths, int qubits);
// The same way, the values of observables on its places. A measurement acts only once something touches its
// qubit or reads its outcome.
[[nodiscard]] std::vector<double> exact_values(detail::ShotPaths& paths, int qubits,
                                               std::span<const PauliSum> observables);

}  // namespace ketwarp::test
