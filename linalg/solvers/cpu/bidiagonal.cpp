#include "linalg/solvers/cpu/bidiagonal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ketwarp::detail {
namespace {

// Turns (x, y) into (length, 0).
struct Rotation {
  Rotation(double x, double y) : length(std::hypot(x, y)) {
    if (length < std::numeric_limits<double>::min()) return;
    cosine = x / length;
    sine = y / length;
  }

  void apply(double& x, double& y) const {
    const double turned = cosine * x + sine * y;
    y = cosine * y - sine * x;
    x = turned;
  }

  void apply(RealColumns matrix, std::size_t first, std::size_t second) const {
    const Rotation local = *this;  // A copy cannot alias the columns, so the loop vectorises.
    double* const x = matrix.data + first * matrix.height;
    double* const y = matrix.data + second * matrix.height;
    for (std::size_t row = 0; row < matrix.height; ++row) local.apply(x[row], y[row]);
  }

  double length;
  double cosine = 1;
  double sine = 0;
};

// A zero on the diagonal would stop a QR step short, but lets its whole row be cleared.
void clear_row(Bidiagonal& b, std::size_t row, std::size_t last, RealColumns u) {
  double bulge = b.above[row];
  b.diagonal[row] = b.above[row] = 0;
  for (std::size_t k = row + 1; k <= last; ++k) {
    const Rotation rotation(b.diagonal[k], bulge);
    b.diagonal[k] = rotation.length;
    bulge = 0;
    if (k < last) rotation.apply(b.above[k], bulge);
    rotation.apply(u, k, row);
  }
}

// The eigenvalue of the last 2 x 2 block of B^T B that is nearer to its last entry.
double wilkinson_shift(const Bidiagonal& b, std::size_t first, std::size_t last) {
  const double earlier = last - 1 > first ? b.above[last - 2] : 0;
  const double top = b.diagonal[last - 1] * b.diagonal[last - 1] + earlier * earlier;
  const double bottom = b.diagonal[last] * b.diagonal[last] + b.above[last - 1] * b.above[last - 1];
  const double coupling = b.diagonal[last - 1] * b.above[last - 1];
  const double gap = (top - bottom) / 2;
  return bottom - coupling * coupling / (gap + std::copysign(std::hypot(gap, coupling), gap));
}

void qr_step(Bidiagonal& b, std::size_t first, std::size_t last, RealColumns u, RealColumns v) {
  double lead = b.diagonal[first] * b.diagonal[first] - wilkinson_shift(b, first, last);
  double bulge = b.diagonal[first] * b.above[first];
  for (std::size_t k = first; k < last; ++k) {
    const Rotation right(lead, bulge);
    if (k > first) b.above[k - 1] = right.length;
    bulge = 0;
    right.apply(b.diagonal[k], b.above[k]);
    right.apply(bulge, b.diagonal[k + 1]);
    right.apply(v, k, k + 1);

    const Rotation left(b.diagonal[k], bulge);
    b.diagonal[k] = left.length;
    bulge = 0;
    left.apply(b.above[k], b.diagonal[k + 1]);
    if (k + 1 < last) left.apply(bulge, b.above[k + 1]);
    left.apply(u, k, k + 1);
    lead = b.above[k];
  }
}

}  // namespace

bool diagonalize(Bidiagonal& b, RealColumns u, RealColumns v) {
  constexpr std::size_t kStepsPerValue = 60;  // Two or three are usual.
  double largest = 0;
  for (const double entry : b.diagonal) largest = std::max(largest, std::abs(entry));
  for (const double entry : b.above) largest = std::max(largest, std::abs(entry));
  const auto negligible = [&](double entry) {
    return std::abs(entry) <= 2 * std::numeric_limits<double>::epsilon() * largest;
  };

  std::size_t steps = 0;
  for (std::size_t last = b.above.size(); last > 0;) {
    std::size_t first = last;
    while (first > 0 && !negligible(b.above[first - 1])) --first;
    if (first == last) {
      --last;
      continue;
    }
    if (++steps > kStepsPerValue * b.diagonal.size()) return false;
    std::size_t row = first;
    while (row < last && !negligible(b.diagonal[row])) ++row;
    if (row < last) {
      clear_row(b, row, last, u);
    } else {
      qr_step(b, first, last, u, v);
    }
  }
  return true;
}

}  // namespace ketwarp::detail
