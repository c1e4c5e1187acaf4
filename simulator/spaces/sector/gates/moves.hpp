// What sums of Pauli strings do to basis states.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "kernels/sector/basis.hpp"

namespace ketwarp::detail {

// From the states that have `value` on `flips`, to those that have the opposite.
struct Move {
  u64 flips = 0;
  u64 value = 0;
  std::complex<double> weight = 0;  // where the strings' other qubits are 0

  // Whether it keeps the number of ones on these qubits.
  [[nodiscard]] bool conserves(u64 qubits) const {
    return 2 * count_ones(value & qubits) == count_ones(flips & qubits);
  }
};

// For strings that differ only on the qubits that all of them flip: the moves whose weight exceeds
// `negligible`, each in one direction. Nothing if one changes the number of ones, or if they are too many to
// list.
[[nodiscard]] std::optional<std::vector<Move>> conserving_moves(std::span<const MaskedTerm> strings,
                                                                double negligible);
// The same for any sum on at most 64 qubits, down to rounding.
[[nodiscard]] std::optional<std::vector<Move>> conserving_moves(const PauliSum& sum);

[[nodiscard]] inline std::complex<double> i_to_the(int power) {
  const double sign = (power & 2) != 0 ? -1 : 1;
  return (power & 1) != 0 ? std::complex(0.0, sign) : sign;
}

}  // namespace ketwarp::detail
