#include "linalg/solvers/batch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

[[noreturn]] void refuse_shape(const Array& a, std::string_view operation, std::string_view needed) {
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} needs {}, but the shape is {}", operation, needed, shape_text(a.shape())));
}

double normalizing_factor(double largest) {
  constexpr int kWidestExponent = 1022;  // Keeps the factor and its reciprocal finite.
  if (largest == 0) return 1;
  return std::ldexp(1.0, -std::clamp(std::ilogb(largest), -kWidestExponent, kWidestExponent));
}

}  // namespace

const Routines& routines_for([[maybe_unused]] const Array& a) {
#if KETWARP_WITH_CUDA
  if (a.device().is_gpu()) return gpu_routines();
#endif
  return cpu_routines();
}

void require_rank(const Array& a, int rank, std::string_view operation) {
  if (a.rank() != rank) refuse_shape(a, operation, rank == 2 ? "a matrix" : "a batch (count, rows, columns)");
}

void require_square(const Array& a, int rank, std::string_view operation) {
  require_rank(a, rank, operation);
  if (a.extent(-1) != a.extent(-2))
    refuse_shape(a, operation, rank == 2 ? "a square matrix" : "square matrices");
}

void require_ok(MatrixStatus status, std::string_view operation) {
  switch (status) {
    case MatrixStatus::ok: return;
    case MatrixStatus::not_finite:
      throw Error(ErrorKind::invalid_input, fmt::format("{}: an entry is NaN or infinite", operation));
    case MatrixStatus::singular:
      throw Error(ErrorKind::numerical,
                  fmt::format("{}: the matrix is singular to working precision", operation));
    case MatrixStatus::not_converged:
      throw Error(ErrorKind::numerical, fmt::format("{}: the iteration did not converge", operation));
  }
}

Array new_batch(const Array& like, std::int64_t rows, std::int64_t columns) {
  return Array::empty({like.extent(0), columns, rows}, like.dtype(), like.device()).transposed();
}

Array new_values(const Array& like, std::int64_t length) {
  return Array::empty({like.extent(0), length}, real_type(like.dtype()), like.device());
}

Array new_identities(const Array& like, std::int64_t rows, std::int64_t columns) {
  Array batch = Array::zeros({like.extent(0), columns, rows}, like.dtype(), like.device()).transposed();
  if (batch.size() > 0) routines_for(batch).keep(batch, Triangle::unit_lower);
  return batch;
}

Array packed(const Array& a) {
  const std::int64_t count = a.rank() == 3 ? a.extent(0) : 1;
  Array batch = Array::empty({count, a.extent(-1), a.extent(-2)}, a.dtype(), a.device()).transposed();
  if (a.size() > 0) (a.rank() == 3 ? batch : batch.at(0, 0)).assign(a);
  return batch;
}

Array triangle_of(const Array& batch, std::int64_t rows, std::int64_t columns, Triangle triangle) {
  Array corner = packed(batch.slice(1, 0, rows).slice(2, 0, columns));
  if (corner.size() > 0) routines_for(corner).keep(corner, triangle);
  return corner;
}

std::vector<Magnitude> measure(const Array& batch) {
  if (batch.size() == 0) return std::vector<Magnitude>(static_cast<std::size_t>(batch.extent(0)));
  return routines_for(batch).measure(batch);
}

void scale_each(const Array& batch, const std::vector<double>& factors) {
  const bool changes = std::ranges::any_of(factors, [](double factor) { return factor != 1; });
  if (changes && batch.size() > 0) routines_for(batch).scale(batch, factors);
}

WorkingCopy::WorkingCopy(const Array& a) : matrices_(packed(a)) {
  for (const Magnitude& magnitude : measure(matrices_)) {
    const bool finite = std::isfinite(magnitude.largest);
    factors_.push_back(finite ? normalizing_factor(magnitude.largest) : 0);
    status_.push_back(finite ? MatrixStatus::ok : MatrixStatus::not_finite);
  }
  scale_each(matrices_, factors_);
}

void WorkingCopy::report(std::size_t matrix, MatrixStatus status) {
  if (status_[matrix] == MatrixStatus::ok) status_[matrix] = status;
}

void WorkingCopy::report(const std::vector<MatrixStatus>& status) {
  for (std::size_t matrix = 0; matrix < status.size(); ++matrix) report(matrix, status[matrix]);
}

void WorkingCopy::finish_scaled(const Array& results) const {
  std::vector<double> factors(status_.size(), kNan);
  for (std::size_t matrix = 0; matrix < status_.size(); ++matrix) {
    if (status_[matrix] == MatrixStatus::ok) factors[matrix] = 1 / factors_[matrix];
  }
  scale_each(results, factors);
}

void WorkingCopy::finish(const Array& results) const {
  std::vector<double> factors;
  factors.reserve(status_.size());
  for (const MatrixStatus status : status_) factors.push_back(status == MatrixStatus::ok ? 1 : kNan);
  scale_each(results, factors);
}

WorkingCopy finite_copy(const Array& a, std::string_view operation) {
  WorkingCopy work(a);
  require_ok(work.status().front(), operation);
  return work;
}

}  // namespace ketwarp::detail
