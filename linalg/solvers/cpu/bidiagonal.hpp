// The SVD of a real upper bidiagonal matrix, by Golub and Kahan's implicitly shifted QR steps.
#pragma once

#include <cstddef>
#include <vector>

namespace ketwarp::detail {

// The packed columns of a real or complex matrix, as runs of `height` reals. With a height of 0 there is
// none.
struct RealColumns {
  double* data = nullptr;
  std::size_t height = 0;
};

struct Bidiagonal {
  std::vector<double> diagonal;
  std::vector<double> above;  // One entry fewer.
};

// Leaves the singular values, unsorted and with either sign, on the diagonal, and keeps U B V^H the same.
// The largest entry must be moderate, since entries are squared. Returns whether it converged.
[[nodiscard]] bool diagonalize(Bidiagonal& b, RealColumns u, RealColumns v);

}  // namespace ketwarp::detail
