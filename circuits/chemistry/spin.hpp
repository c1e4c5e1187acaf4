// Where the spins lie among the qubits.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <ketwarp/hamiltonian.hpp>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {

// Determinants are masks.
inline constexpr int kMaxSpinOrbitals = 64;

struct SpinLayout {
  int qubits = 0;  // If they are odd, the order is interleaved and the last has no partner.
  SpinOrder order = SpinOrder::interleaved;

  [[nodiscard]] int orbitals() const { return qubits / 2; }
  // `spin` is 0 for up and 1 for down.
  [[nodiscard]] int qubit(int orbital, int spin) const {
    return order == SpinOrder::interleaved ? (2 * orbital) + spin : orbital + (spin * orbitals());
  }
  [[nodiscard]] std::uint64_t up_qubits() const {
    return order == SpinOrder::interleaved ? bits_below(qubits) & 0x5555555555555555U
                                           : bits_below(orbitals());
  }
  [[nodiscard]] std::uint64_t down_qubits() const { return bits_below(qubits) & ~up_qubits(); }
  // Up electrons minus down ones.
  [[nodiscard]] int spin_of(std::uint64_t occupied) const {
    return std::popcount(occupied & up_qubits()) - std::popcount(occupied & down_qubits());
  }
};

[[nodiscard]] constexpr SpinOrder other_than(SpinOrder order) {
  return order == SpinOrder::interleaved ? SpinOrder::blocked : SpinOrder::interleaved;
}
[[nodiscard]] constexpr std::string_view name_of(SpinOrder order) {
  return order == SpinOrder::interleaved ? "interleaved" : "blocked";
}

// Between 2 s and s (s + 1).
[[nodiscard]] constexpr double spin_squared_of(int twice_spin) { return twice_spin * (twice_spin + 2) / 4.0; }
[[nodiscard]] inline int twice_spin_of(double spin_squared) {
  return static_cast<int>(std::lround(std::sqrt(1 + (4 * spin_squared)) - 1));
}

// The terms of the total spin's x component.
[[nodiscard]] std::vector<MaskedTerm> spin_x(const SpinLayout& layout);

}  // namespace ketwarp::detail
