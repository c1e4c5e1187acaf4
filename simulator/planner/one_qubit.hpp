// A rotation runs divided by its cosine, and the scale is put back later. A half turn needs no special case:
// its tangent is large but finite, and relative rounding does not depend on that. A cosine is kept above
// 2^-60 (2^-25 in single precision), and the planner restores the scale before anything could overflow.
#pragma once

#include <array>
#include <complex>
#include <optional>

namespace ketwarp::detail {

using Matrix2 = std::array<std::complex<double>, 4>;  // row-major

// global * diag(1, after) * middle * diag(1, before). A rotation in the middle costs a quarter of a dense
// matrix, and the phases merge with their neighbours'.
struct OneQubitFactors {
  enum class Middle : unsigned char { identity, flip, about_x, about_y };

  std::complex<double> global = 1;
  std::complex<double> after = 1;
  Middle middle = Middle::identity;
  double cosine = 1;  // of half the rotation's angle
  double sine = 0;
  std::complex<double> before = 1;
};

// Nothing if the factors would differ from `matrix` by more than rounding, as when it is not quite unitary.
[[nodiscard]] std::optional<OneQubitFactors> factor_one_qubit(const Matrix2& matrix);

[[nodiscard]] Matrix2 product(const Matrix2& left, const Matrix2& right);

}  // namespace ketwarp::detail
