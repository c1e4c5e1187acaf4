// A two-qubit unitary is four Givens rotations and a diagonal, followed by a gate on each qubit. Where the
// next matrices can take over those two gates, it costs 10 FMAs an amplitude instead of 16.
//
// The first two columns of any such matrix span a product state. Undoing the gates that make it leaves two
// zeros in the first row, so four rotations do where six are usual. A matrix stays dense if the factors miss
// it by more than rounding, or need a tangent above 128.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <limits>
#include <optional>

#include "kernels/body/pass_data.hpp"
#include "simulator/lowering/segment.hpp"
#include "simulator/planner/one_qubit.hpp"

namespace ketwarp::detail {

using Matrix4 = std::array<std::complex<double>, 16>;  // row-major

[[nodiscard]] inline Matrix4 entries_of(const FixedGate& two_qubit_gate) {
  Matrix4 entries;
  std::ranges::copy(two_qubit_gate.matrix, entries.begin());
  return entries;
}

// For an entry of a product of unitaries.
[[nodiscard]] inline bool is_rounding(std::complex<double> z) {
  constexpr double kAllowed = 16 * std::numeric_limits<double>::epsilon();
  return std::norm(z) <= kAllowed * kAllowed;
}

// The numbers of an Opcode::givens, which applies the matrix divided by `scale`.
struct GivensChain {
  std::array<Complex<double>, kGivensEntries> entries{};
  double scale = 1;
};

// Nothing unless the chain equals `matrix` to rounding, and its tangents are modest.
[[nodiscard]] std::optional<GivensChain> as_givens_chain(const Matrix4& matrix);

// `chain` comes first, then `low` on the lower bit of its indices and `high` on the other.
struct TwoQubitFactors {
  Matrix4 chain;
  Matrix2 low;
  Matrix2 high;
};

// Nothing unless as_givens_chain accepts the result's `chain`.
[[nodiscard]] std::optional<TwoQubitFactors> factor_two_qubits(const Matrix4& matrix);

// `gate` on one bit of the indices, and then `matrix`.
[[nodiscard]] Matrix4 preceded_by(Matrix4 matrix, const Matrix2& gate, int index_bit);

}  // namespace ketwarp::detail
