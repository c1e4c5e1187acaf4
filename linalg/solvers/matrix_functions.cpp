#include <ketwarp/matrix_functions.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <span>

#include <fmt/core.h>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/solvers/batch.hpp"
#include "linalg/solvers/cpu/schur.hpp"

namespace ketwarp::linalg {
namespace {

using Complex = std::complex<double>;

// How far rounding may move an eigenvalue, relative to the Frobenius norm.
double rounding_of(DType dtype) { return 8 * detail::epsilon_of(dtype); }

std::vector<double> on_host(const Array& values) {
  std::vector<double> host(static_cast<std::size_t>(values.size()));
  values.as(DType::float64).copy_to_host(std::as_writable_bytes(std::span(host)));
  return host;
}

bool is_hermitian_within(const Array& a, double distance) {
  return norm(subtract(a, adjoint(a))) <= distance;
}

template <class Function>
Array apply_to_eigenvalues(const Array& hermitian, double noise, const Function& function) {
  const Eigensystem system = eigh(hermitian);
  std::vector<Complex> results;
  for (const double value : on_host(system.values))
    results.push_back(function(detail::settled(value, noise)));
  const Array diagonal = Array::zeros(hermitian.shape(), hermitian.dtype(), hermitian.device());
  diagonal.diagonal().assign(Array::wrap(results.data(), {hermitian.extent(0)}, DType::complex128));
  return matmul(matmul(system.vectors, diagonal), adjoint(system.vectors));
}

// The function of `factor` times a matrix.
struct ScaledResult {
  Array matrix;
  double factor = 1;
};

// A Hermitian matrix stays on its device. Any other goes to the CPU, to `general`.
template <class Function>
ScaledResult principal_branch(const Array& a, std::string_view operation, const Function& function,
                              void (*general)(const Array&, double)) {
  detail::require_square(a, 2, operation);
  const detail::WorkingCopy work = detail::finite_copy(a.as(detail::complex_type(a.dtype())), operation);
  const Array matrix = work.matrices().at(0, 0);
  if (a.size() == 0) return {matrix};
  const double noise = rounding_of(a.dtype()) * norm(matrix);
  const double factor = work.factors().front();
  if (is_hermitian_within(matrix, noise)) return {apply_to_eigenvalues(matrix, noise, function), factor};
  const Array host = detail::packed(matrix.to(Device::cpu()));
  general(host, noise);
  if (!std::isfinite(detail::measure(host).front().largest)) {
    throw Error(ErrorKind::numerical, fmt::format("{}: the result overflows", operation));
  }
  return {host.at(0, 0).to(a.device()), factor};
}

// The Padé approximant of degree 13 is p(A) / p(-A). It is exact to double precision up to this norm
// (Higham).
constexpr double kPadeReach = 5.37;
constexpr std::array<double, 14> kPade = [] {
  std::array<double, 14> coefficients = {1};
  for (int k = 1; k <= 13; ++k) coefficients[k] = coefficients[k - 1] * (14 - k) / (k * (27.0 - k));
  return coefficients;
}();

Array pade_exponential(const Array& a) {
  const Array square = matmul(a, a);
  const Array fourth = matmul(square, square);
  const Array sixth = matmul(fourth, square);
  const std::array powers = {Array::identity(a.extent(0), a.dtype(), a.device()), square, fourth, sixth};
  // Every other coefficient from `first` on, times the even powers.
  const auto every_other = [&](std::size_t first) {
    const Array high = scale(square, kPade[first + 8]);
    add_scaled(high, kPade[first + 10], fourth);
    add_scaled(high, kPade[first + 12], sixth);
    Array sum = matmul(sixth, high);
    for (std::size_t i = 0; i < powers.size(); ++i) add_scaled(sum, kPade[first + 2 * i], powers[i]);
    return sum;
  };
  const Array even = every_other(0);
  const Array odd = matmul(a, every_other(1));
  return solve(subtract(even, odd), add(even, odd));
}

bool is_finite(const Array& a) { return std::isfinite(detail::measure(detail::packed(a)).front().largest); }

}  // namespace

Array expm(const Array& a) {
  detail::require_square(a, 2, "expm");
  if (!is_finite(a)) detail::require_ok(MatrixStatus::not_finite, "expm");
  if (a.size() == 0) return a.copy();
  // Each squaring doubles the error, which single precision cannot afford.
  const Array wide = a.as(is_complex(a.dtype()) ? DType::complex128 : DType::float64);
  const double size = norm(wide);
  if (std::isfinite(size)) {
    const int squarings = size > kPadeReach ? std::ilogb(size / kPadeReach) + 1 : 0;
    Array result = pade_exponential(scale(wide, std::ldexp(1.0, -squarings)));
    for (int i = 0; i < squarings; ++i) result = matmul(result, result);
    result = result.as(a.dtype());
    if (is_finite(result)) return result;
  }
  throw Error(ErrorKind::numerical, fmt::format("expm: the result overflows {}; the matrix has norm {:.3g}",
                                                to_string(a.dtype()), size));
}

Array logm(const Array& a) {
  const auto logarithm = [](Complex value) {
    if (value == 0.0) detail::require_ok(MatrixStatus::singular, "logm");
    return std::log(value);
  };
  const ScaledResult result = principal_branch(a, "logm", logarithm, detail::schur_log);
  add_scaled(result.matrix, -std::log(result.factor), Array::identity(a.extent(0), a.dtype(), a.device()));
  return result.matrix;
}

Array sqrtm(const Array& a) {
  const auto root = [](Complex value) { return std::sqrt(value); };
  const ScaledResult result = principal_branch(a, "sqrtm", root, detail::schur_sqrt);
  scale_in_place(result.matrix, 1 / std::sqrt(result.factor));
  return result.matrix;
}

double spectral_norm(const Array& a) {
  detail::require_rank(a, 2, "spectral_norm");
  return a.size() == 0 ? 0 : on_host(singular_values(a)).front();
}

double condition_number(const Array& a) {
  detail::require_rank(a, 2, "condition_number");
  if (a.size() == 0) return 1;
  const std::vector<double> values = on_host(singular_values(a));
  return values.back() == 0 ? std::numeric_limits<double>::infinity() : values.front() / values.back();
}

bool is_positive_semidefinite(const Array& a, std::optional<double> tolerance) {
  detail::require_rank(a, 2, "is_positive_semidefinite");
  if (tolerance && (std::isnan(*tolerance) || *tolerance < 0)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("is_positive_semidefinite needs a tolerance of 0 or more, not {}", *tolerance));
  }
  if (a.extent(0) != a.extent(1)) return false;
  if (a.size() == 0) return true;
  const detail::WorkingCopy work(a);
  if (work.status().front() != MatrixStatus::ok) return false;
  const Array matrix = work.matrices().at(0, 0);
  const double rounding = rounding_of(a.dtype()) * std::sqrt(static_cast<double>(a.extent(0)));
  const double slack = tolerance.value_or(rounding) * norm(matrix);
  return is_hermitian_within(matrix, slack) && on_host(eigvalsh(matrix)).front() >= -slack;
}

}  // namespace ketwarp::linalg
