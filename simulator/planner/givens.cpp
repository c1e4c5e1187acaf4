#include "simulator/planner/givens.hpp"

#include <cmath>
#include <cstddef>

namespace ketwarp::detail {
namespace {

using Number = std::complex<double>;
using Vector2 = std::array<Number, 2>;

// Within a chain, amplitudes grow by up to the cube of this. Single precision must have room for that.
constexpr double kLargestTangent = 128;

Complex<double> plain(Number z) { return {z.real(), z.imag()}; }

// Multiplies columns i and j by `gate`, from the right.
void mix_columns(Matrix4& matrix, const Matrix2& gate, std::size_t i, std::size_t j) {
  for (std::size_t row = 0; row < matrix.size(); row += 4) {
    const Number first = matrix[row + i];
    const Number second = matrix[row + j];
    matrix[row + i] = (first * gate[0]) + (second * gate[2]);
    matrix[row + j] = (first * gate[1]) + (second * gate[3]);
  }
}

Matrix4 adjoint(const Matrix4& matrix) {
  Matrix4 result;
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = std::conj(matrix[(4 * (i % 4)) + (i / 4)]);
  return result;
}

// The rotations' entries, and the diagonal that is left, with their cosines in it.
struct Elimination {
  GivensChain chain;
  std::array<Number, 4> diagonal;
};

// Each rotation clears one entry above the diagonal. Being unitary clears those below.
std::optional<Elimination> eliminate(Matrix4 matrix) {
  constexpr std::array<std::size_t, kGivensRotations> kClearedRow = {0, 1, 1, 2};
  Elimination result;
  std::array<double, 4> left_out = {1, 1, 1, 1};
  for (std::size_t step = 0; step < kGivensRotations; ++step) {
    const std::size_t i = givens_pair(static_cast<int>(step));
    const std::size_t j = i + 1;
    const Number kept = matrix[(4 * kClearedRow[step]) + i];
    const Number cleared = matrix[(4 * kClearedRow[step]) + j];
    const bool is_clear = is_rounding(cleared);
    if (!is_clear && std::norm(cleared) > kLargestTangent * kLargestTangent * std::norm(kept))
      return std::nullopt;
    const Number tangent = is_clear ? 0 : cleared / kept;
    const double cosine = 1 / std::sqrt(1 + std::norm(tangent));
    mix_columns(matrix, {cosine, -cosine * tangent, cosine * std::conj(tangent), cosine}, i, j);
    result.chain.entries[2 * step] = plain(tangent * (left_out[j] / left_out[i]));
    result.chain.entries[(2 * step) + 1] = plain(-std::conj(tangent) * (left_out[i] / left_out[j]));
    left_out[i] *= cosine;
    left_out[j] *= cosine;
  }
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i % 5 != 0 && !is_rounding(matrix[i])) return std::nullopt;
  }
  for (std::size_t i = 0; i < 4; ++i) result.diagonal[i] = matrix[5 * i] * left_out[i];
  return result;
}

// A unitary whose first column points along `column`.
Matrix2 completed(Vector2 column) {
  const double length = std::sqrt(std::norm(column[0]) + std::norm(column[1]));
  for (Number& entry : column) entry /= length;
  return {column[0], -std::conj(column[1]), column[1], std::conj(column[0])};
}

// The weights with which the first two columns add up to a product state: the roots of its determinant.
std::array<Vector2, 2> product_weights(const Matrix4& m) {
  const auto cross = [&](std::size_t a, std::size_t b) { return (m[a] * m[12 + b]) - (m[4 + a] * m[8 + b]); };
  const Number first = cross(0, 0);
  const Number mixed = cross(0, 1) + cross(1, 0);
  const Number second = cross(1, 1);
  const Number root = std::sqrt((mixed * mixed) - (4.0 * first * second));
  const Number half = -0.5 * ((std::conj(mixed) * root).real() < 0 ? mixed - root : mixed + root);
  return {Vector2{is_rounding(first) ? 1 : half, first}, Vector2{second, is_rounding(second) ? 1 : half}};
}

// Undoes the gates that make that product state of |00>, which leaves two zeros in the first row.
std::optional<TwoQubitFactors> factor_at(const Matrix4& matrix, const Vector2& weights) {
  std::array<Number, 4> state;
  for (std::size_t i = 0; i < 4; ++i)
    state[i] = (weights[0] * matrix[4 * i]) + (weights[1] * matrix[(4 * i) + 1]);
  const bool upper = std::norm(state[2]) + std::norm(state[3]) > std::norm(state[0]) + std::norm(state[1]);
  Matrix2 low = completed({state[upper ? 2 : 0], state[upper ? 3 : 1]});
  const auto along_low = [&](std::size_t i) {
    return (std::conj(low[0]) * state[i]) + (std::conj(low[2]) * state[i + 1]);
  };
  Matrix2 high = completed({along_low(0), along_low(2)});
  const auto rest = [&] { return adjoint(preceded_by(preceded_by(adjoint(matrix), low, 0), high, 1)); };

  const std::optional<Elimination> first_try = eliminate(rest());
  if (!first_try) return std::nullopt;
  // The two gates also take three of the diagonal's phases.
  const auto phase = [&](std::size_t i) { return first_try->diagonal[i] / std::abs(first_try->diagonal[i]); };
  low = product(low, {1, 0, 0, phase(1) * std::conj(phase(0))});
  high = product(high, {phase(0), 0, 0, phase(2)});
  const Matrix4 chain = rest();
  if (!as_givens_chain(chain)) return std::nullopt;
  return TwoQubitFactors{chain, low, high};
}

}  // namespace

std::optional<GivensChain> as_givens_chain(const Matrix4& matrix) {
  if (!is_rounding(matrix[2]) || !is_rounding(matrix[3])) return std::nullopt;
  std::optional<Elimination> found = eliminate(matrix);
  if (!found) return std::nullopt;
  auto& [chain, diagonal] = *found;
  for (std::size_t i = 0; i < 3; ++i) {
    if (!is_rounding(diagonal[i].imag() / diagonal[i].real())) return std::nullopt;
  }
  chain.scale = diagonal[0].real();
  chain.entries[kGivensEntries - 2] = {diagonal[1].real() / chain.scale, diagonal[2].real() / chain.scale};
  chain.entries[kGivensEntries - 1] = plain(diagonal[3] / chain.scale);
  return chain;
}

std::optional<TwoQubitFactors> factor_two_qubits(const Matrix4& matrix) {
  for (const Vector2& weights : product_weights(matrix)) {
    if (auto factors = factor_at(matrix, weights)) return factors;
  }
  return std::nullopt;
}

Matrix4 preceded_by(Matrix4 matrix, const Matrix2& gate, int index_bit) {
  const std::size_t own = std::size_t{1} << index_bit;
  mix_columns(matrix, gate, 0, own);
  mix_columns(matrix, gate, 3 - own, 3);
  return matrix;
}

}  // namespace ketwarp::detail
