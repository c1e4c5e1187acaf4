#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// Numbers the unordered pairs (0, 0), (1, 0), (1, 1), (2, 0)... There are pair_index(n, 0) of them below n.
constexpr std::size_t pair_index(std::size_t p, std::size_t q) {
  return (std::max(p, q) * (std::max(p, q) + 1) / 2) + std::min(p, q);
}

// Over real orbitals that both spins share. Integrals that are equal by symmetry are stored once.
struct MolecularIntegrals {
  std::size_t orbitals = 0;
  double core_energy = 0;
  std::vector<double> one_body;  // h_pq is at pair_index(p, q).
  std::vector<double>
      two_body;  // The chemists' (pq|rs) is at pair_index(pair_index(p, q), pair_index(r, s)).
};

// Qubit 2p is orbital p with spin up, and 2p + 1 with spin down. For at most 32 orbitals.
[[nodiscard]] PauliSum jordan_wigner(const MolecularIntegrals& integrals);

}  // namespace ketwarp::detail
