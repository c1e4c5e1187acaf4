// Small molecules and lattices with known energies, as FCIDUMP text.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::test {

// Two electrons in two orbitals of different symmetry. Exchange puts the triplet lowest.
inline std::string diradical(std::string_view keys) {
  return fmt::format("&FCI NORB=2, NELEC=2, {} /\n", keys) +
         "0.7 1 1 1 1\n0.5 2 2 1 1\n0.1 2 1 2 1\n0.7 2 2 2 2\n-1 1 1 0 0\n-0.9 2 2 0 0\n0 0 0 0 0\n";
}
inline constexpr double kTriplet = -1.5;
inline constexpr double kOpenSinglet = -1.3;
inline constexpr double kClosedSinglet = -1.2 - (0.1 * std::numbers::sqrt2);

// With a hopping of 1. Two sites have one bond.
inline std::string hubbard_ring(int sites, int electrons, double repulsion) {
  std::string text = fmt::format("&FCI NORB={}, NELEC={} /\n", sites, electrons);
  for (int p = 1; p <= sites; ++p) text += fmt::format("{1} {0} {0} {0} {0}\n", p, repulsion);
  for (int p = 1; p <= sites; ++p) text += fmt::format("-1 {} {} 0 0\n", p, (p % sites) + 1);
  return text + "0 0 0 0 0\n";
}

// The same ring, of three sites or more, in plane waves.
inline std::string hubbard_ring_of_waves(int sites, int electrons, double repulsion) {
  std::string text = fmt::format("&FCI NORB={}, NELEC={} /\n", sites, electrons);
  for (int p = 0; p < sites; ++p) {
    for (int q = 0; q < sites; ++q) {
      for (int r = 0; r < sites; ++r) {
        const int s = (p - q + r + sites) % sites;
        text += fmt::format("{} {} {} {} {}\n", repulsion / sites, p + 1, q + 1, r + 1, s + 1);
      }
    }
  }
  for (int p = 0; p < sites; ++p)
    text += fmt::format("{1} {0} {0} 0 0\n", p + 1, -2 * std::cos(2 * std::numbers::pi * p / sites));
  return text + "0 0 0 0 0\n";
}

inline double largest_difference(PauliSum left, const PauliSum& right) {
  double largest = 0;
  for (const MaskedTerm& term : left.add(right, -1).masks())
    largest = std::max(largest, std::abs(term.coefficient));
  return largest;
}

}  // namespace ketwarp::test
