#include "simulator/planner/one_qubit.hpp"

#include <cmath>
#include <limits>

namespace ketwarp::detail {
namespace {

using Number = std::complex<double>;
using Middle = OneQubitFactors::Middle;

constexpr double kRounding = std::numeric_limits<double>::epsilon();

bool is_within(Number a, Number b, double roundings) {
  return std::norm(a - b) <= roundings * roundings * kRounding * kRounding;
}

Number snapped(Number phase) { return is_within(phase, 1, 2) ? 1 : phase; }

int cost(const OneQubitFactors& factors) {
  return static_cast<int>(factors.before != 1.0) + static_cast<int>(factors.after != 1.0);
}

// Moving a quarter turn from one phase to the other changes the axis from Y to X, -Y and -X in turn.
OneQubitFactors with_fewest_phases(OneQubitFactors exact) {
  std::optional<OneQubitFactors> best;
  for (int quarter = 0; quarter < 4; ++quarter) {
    OneQubitFactors candidate = exact;
    candidate.middle = quarter % 2 == 0 ? Middle::about_y : Middle::about_x;
    candidate.sine = quarter < 2 ? exact.sine : -exact.sine;
    candidate.before = snapped(exact.before);
    candidate.after = snapped(exact.after);
    if (!best || cost(candidate) < cost(*best)) best = candidate;
    exact.after *= Number(0, 1);
    exact.before *= Number(0, -1);
  }
  return best.value_or(exact);
}

}  // namespace

std::optional<OneQubitFactors> factor_one_qubit(const Matrix2& matrix) {
  const auto [m00, m01, m10, m11] = matrix;
  if (is_within(m01, 0, 1) && is_within(m10, 0, 1))
    return OneQubitFactors{.global = m00, .after = snapped(m11 / m00)};
  if (is_within(m00, 0, 1) && is_within(m11, 0, 1)) {
    return OneQubitFactors{.global = m01, .after = snapped(m10 / m01), .middle = Middle::flip};
  }

  // The matrix is [[top c, -top s before], [bottom s, bottom c before]]. The larger entries fix `before`.
  const double c = std::abs(m00);
  const double s = std::abs(m10);
  if (c == 0 || s == 0) return std::nullopt;
  const Number top = m00 / c;
  const Number bottom = m10 / s;
  const Number before = c >= s ? m11 * std::conj(bottom) / c : -m01 * std::conj(top) / s;
  constexpr double kAllowed = 16;
  if (!is_within(m01, -top * s * before, kAllowed) || !is_within(m11, bottom * c * before, kAllowed)) {
    return std::nullopt;
  }
  return with_fewest_phases(
      {.global = top, .after = bottom * std::conj(top), .cosine = c, .sine = s, .before = before});
}

Matrix2 product(const Matrix2& left, const Matrix2& right) {
  return {(left[0] * right[0]) + (left[1] * right[2]), (left[0] * right[1]) + (left[1] * right[3]),
          (left[2] * right[0]) + (left[3] * right[2]), (left[2] * right[1]) + (left[3] * right[3])};
}

}  // namespace ketwarp::detail
