// Where a Molecule keeps each integral. A spin is 0 for up and 1 for down.
#pragma once

#include <array>
#include <cstddef>

#include <ketwarp/molecule.hpp>

namespace ketwarp::detail {

inline constexpr int kMaxOrbitals = 32;
// Sums of integrals below this cannot overflow.
inline constexpr double kLargestIntegral = 1e300;

[[nodiscard]] inline std::size_t one_body_size(const Molecule& molecule) {
  const std::size_t n = molecule.orbitals;
  return (molecule.unrestricted ? 2 : 1) * n * n;
}

[[nodiscard]] inline std::size_t two_body_size(const Molecule& molecule) {
  const std::size_t n = molecule.orbitals;
  return (molecule.unrestricted ? 3 : 1) * n * n * n * n;
}

[[nodiscard]] inline std::size_t one_body_index(const Molecule& molecule, int spin, int p, int q) {
  const std::size_t n = molecule.orbitals;
  return ((((molecule.unrestricted ? spin : 0) * n) + p) * n) + q;
}

// Of (pq|rs), where p and q have the first spin.
[[nodiscard]] inline std::size_t two_body_index(const Molecule& molecule, int first_spin, int second_spin,
                                                std::array<int, 4> orbitals) {
  if (first_spin > second_spin) orbitals = {orbitals[2], orbitals[3], orbitals[0], orbitals[1]};
  std::size_t index = molecule.unrestricted ? first_spin + second_spin : 0;
  for (const int orbital : orbitals) index = (index * molecule.orbitals) + orbital;
  return index;
}

}  // namespace ketwarp::detail
