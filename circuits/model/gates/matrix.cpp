#include "circuits/model/gates/matrix.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace ketwarp::detail {

Matrix Matrix::identity(std::size_t order) {
  Matrix result = {.order = order, .entries = std::vector<HostComplex>(order * order)};
  for (std::size_t i = 0; i < order; ++i) result(i, i) = 1;
  return result;
}

Matrix adjoint(Matrix matrix) {
  for (std::size_t i = 0; i < matrix.order; ++i) {
    for (std::size_t j = 0; j < i; ++j) std::swap(matrix(i, j), matrix(j, i));
  }
  for (HostComplex& entry : matrix.entries) entry = std::conj(entry);
  return matrix;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix result = {.order = a.order, .entries = std::vector<HostComplex>(a.entries.size())};
  for (std::size_t i = 0; i < a.order; ++i) {
    for (std::size_t k = 0; k < a.order; ++k) {
      if (a(i, k) == 0.0) continue;
      for (std::size_t j = 0; j < a.order; ++j) result(i, j) += a(i, k) * b(k, j);
    }
  }
  return result;
}

bool is_diagonal(const Matrix& matrix) {
  for (std::size_t i = 0; i < matrix.entries.size(); ++i) {
    if (i % (matrix.order + 1) != 0 && matrix.entries[i] != 0.0) return false;
  }
  return true;
}

double distance_from_unitary(const Matrix& matrix) {
  Matrix gram = adjoint(matrix) * matrix;
  for (std::size_t i = 0; i < gram.order; ++i) gram(i, i) -= 1;
  double distance = 0;
  for (const HostComplex entry : gram.entries) {
    if (std::isnan(std::abs(entry))) return std::numeric_limits<double>::infinity();
    distance = std::max(distance, std::abs(entry));
  }
  return distance;
}

HostComplex unit_complex(double phase) {
  constexpr double kQuarterTurn = std::numbers::pi / 2;
  constexpr std::array<HostComplex, 4> kPowersOfI = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const double quarters = std::round(phase / kQuarterTurn);
  if (std::abs(quarters) <= 4 && quarters * kQuarterTurn == phase) {
    return kPowersOfI.at(static_cast<std::size_t>(quarters + 4) % 4);
  }
  return {std::cos(phase), std::sin(phase)};
}

Matrix compose(const Spectrum& spectrum) {
  Matrix scaled = spectrum.basis;
  for (std::size_t column = 0; column < scaled.order; ++column) {
    const HostComplex eigenvalue = unit_complex(spectrum.phases[column]);
    for (std::size_t row = 0; row < scaled.order; ++row) scaled(row, column) *= eigenvalue;
  }
  Matrix result = scaled * adjoint(spectrum.basis);
  const auto tidy = [](double x) { return std::abs(x - std::round(x)) < 2e-15 ? std::round(x) : x; };
  for (HostComplex& entry : result.entries) entry = {tidy(entry.real()), tidy(entry.imag())};
  return result;
}

}  // namespace ketwarp::detail
