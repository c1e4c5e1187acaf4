// Element-wise arithmetic, sums, norms and predicates.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/arrays/elementwise.hpp"
#include "linalg/arrays/shape.hpp"

namespace ketwarp::linalg {
namespace {

using detail::Map;
using detail::map_elements;
using detail::reduce_elements;
using detail::Reduction;

void require_alike(const char* operation, const Array& a, const Array& b) {
  detail::require_same_shape(operation, a, b);
  detail::require_same_device(operation, a, b);
}

Array unary(const char* operation, Map map, const Array& a, std::complex<double> alpha = 1) {
  detail::require_initialised(operation, a);
  const DType dtype = alpha.imag() == 0 ? a.dtype() : detail::complex_type(a.dtype());
  Array result = Array::empty(a.shape(), dtype, a.device());
  map_elements(map, result, a, {}, alpha);
  return result;
}

Array binary(const char* operation, Map map, const Array& a, const Array& b, double alpha = 1) {
  require_alike(operation, a, b);
  Array result = Array::empty(a.shape(), detail::common_type(a.dtype(), b.dtype()), a.device());
  map_elements(map, result, a, b, alpha);
  return result;
}

void require_updatable(const char* operation, const Array& y, bool update_is_complex) {
  detail::require_writable(operation, y);
  if (update_is_complex && !is_complex(y.dtype())) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{}: a {} array cannot hold a complex result", operation, to_string(y.dtype())));
  }
}

double checked_tolerance(const char* operation, const Array& a, std::optional<double> tolerance) {
  detail::require_matrices(operation, a);
  const double value = tolerance.value_or(detail::is_single_precision(a.dtype()) ? 1e-4 : 1e-10);
  if (value >= 0) return value;
  throw Error(ErrorKind::invalid_input, fmt::format("{}: {} is not a tolerance", operation, value));
}

bool is_square(const Array& a) { return a.extent(-1) == a.extent(-2); }

}  // namespace

Array add(const Array& a, const Array& b) { return binary("add", Map::add_scaled, a, b); }
Array subtract(const Array& a, const Array& b) { return binary("subtract", Map::add_scaled, a, b, -1); }
Array hadamard_product(const Array& a, const Array& b) {
  return binary("hadamard_product", Map::multiply, a, b);
}
Array divide(const Array& a, const Array& b) { return binary("divide", Map::divide, a, b); }
Array scale(const Array& a, std::complex<double> alpha) { return unary("scale", Map::scale, a, alpha); }
Array negate(const Array& a) { return unary("negate", Map::scale, a, -1); }
Array conjugate(const Array& a) { return unary("conjugate", Map::conjugate, a); }

Array adjoint(const Array& a) {
  detail::require_matrices("adjoint", a);
  return conjugate(a.transposed());
}

void add_scaled(const Array& y, std::complex<double> alpha, const Array& x) {
  require_alike("add_scaled", y, x);
  require_updatable("add_scaled", y, alpha.imag() != 0 || is_complex(x.dtype()));
  map_elements(Map::add_scaled, y, y, x, alpha);
}

void scale_in_place(const Array& y, std::complex<double> alpha) {
  require_updatable("scale_in_place", y, alpha.imag() != 0);
  map_elements(Map::scale, y, y, {}, alpha);
}

std::complex<double> inner_product(const Array& a, const Array& b) {
  require_alike("inner_product", a, b);
  const std::complex<double> sum = reduce_elements(Reduction::inner_product, a, b);
  return is_complex(a.dtype()) || is_complex(b.dtype()) ? sum : sum.real();
}

std::complex<double> trace(const Array& a) {
  if (a.rank() != 2 || !is_square(a)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("trace: shape {} is not that of a square matrix", detail::shape_text(a.shape())));
  }
  return reduce_elements(Reduction::sum, a.diagonal());
}

double norm(const Array& a) {
  const double squares = reduce_elements(Reduction::sum_of_squares, a).real();
  if (std::isnan(squares) || (squares > 1e-280 && std::isfinite(squares))) return std::sqrt(squares);
  // Squares overflowed or vanished: sum again, scaled by a power of two.
  const double largest = max_norm(a);
  if (largest == 0 || std::isinf(largest)) return largest;
  const double factor = std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1000, 1000));
  return std::sqrt(reduce_elements(Reduction::sum_of_squares, a, {}, factor).real()) / factor;
}

double sum_norm(const Array& a) { return reduce_elements(Reduction::sum_of_magnitudes, a).real(); }
double max_norm(const Array& a) { return reduce_elements(Reduction::largest, a).real(); }

bool is_hermitian(const Array& a, std::optional<double> tolerance) {
  const double limit = checked_tolerance("is_hermitian", a, tolerance);
  return is_square(a) && reduce_elements(Reduction::largest_asymmetry, a, a.transposed()).real() <= limit;
}

bool is_diagonal(const Array& a, std::optional<double> tolerance) {
  const double limit = checked_tolerance("is_diagonal", a, tolerance);
  return reduce_elements(Reduction::largest_off_diagonal, a).real() <= limit;
}

bool is_unitary(const Array& a, std::optional<double> tolerance) {
  const double limit = checked_tolerance("is_unitary", a, tolerance);
  return is_square(a) && reduce_elements(Reduction::largest_from_identity, gram(a)).real() <= limit;
}

}  // namespace ketwarp::linalg
