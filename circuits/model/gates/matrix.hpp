// Small dense matrices. Only matrix_spectrum.cpp needs Eigen, which is slow to compile.
#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace ketwarp::detail {

using HostComplex = std::complex<double>;

// Square and row-major. A gate's first target is the lowest bit of the indices.
struct Matrix {
  std::size_t order = 0;
  std::vector<HostComplex> entries;

  [[nodiscard]] static Matrix identity(std::size_t order);
  [[nodiscard]] HostComplex& operator()(std::size_t row, std::size_t column) {
    return entries[(row * order) + column];
  }
  [[nodiscard]] HostComplex operator()(std::size_t row, std::size_t column) const {
    return entries[(row * order) + column];
  }
};

[[nodiscard]] Matrix adjoint(Matrix matrix);
[[nodiscard]] Matrix operator*(const Matrix& a, const Matrix& b);
[[nodiscard]] bool is_diagonal(const Matrix& matrix);
// The largest entry of |M^dagger M - 1|; infinite if an entry is not finite.
[[nodiscard]] double distance_from_unitary(const Matrix& matrix);

// exp(i phase), and exactly 1, i, -1 or -i at the doubles nearest to small multiples of pi / 2.
[[nodiscard]] HostComplex unit_complex(double phase);

// A unitary matrix as basis * diag(exp(i phases)) * adjoint(basis).
struct Spectrum {
  Matrix basis;
  std::vector<double> phases;
};
[[nodiscard]] Spectrum decompose(const Matrix& unitary);
// Entries within rounding of 0, 1 or -1 become exact, so that a power of x is again a permutation.
[[nodiscard]] Matrix compose(const Spectrum& spectrum);

}  // namespace ketwarp::detail
