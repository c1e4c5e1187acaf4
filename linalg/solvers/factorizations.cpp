// LU, QR and Cholesky.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>

#include "linalg/solvers/batch.hpp"

namespace ketwarp::linalg {
namespace {

using detail::Triangle;

// Unlike a WorkingCopy it is not scaled, so that entries of very different sizes all survive.
Array unscaled_copy(const Array& a, std::string_view operation) {
  Array batch = detail::packed(a);
  if (!std::isfinite(detail::measure(batch).front().largest)) {
    detail::require_ok(MatrixStatus::not_finite, operation);
  }
  return batch;
}

Array permutation_matrix(const Array& a, const std::vector<std::int64_t>& swaps) {
  const std::int64_t order = a.extent(0);
  const Array matrix = Array::zeros({order, order}, DType::float32);
  std::vector<std::int64_t> rows(static_cast<std::size_t>(order));
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t step = 0; step < swaps.size(); ++step) std::swap(rows[step], rows[swaps[step]]);
  for (std::int64_t i = 0; i < order; ++i) static_cast<float*>(matrix.data())[rows[i] * order + i] = 1;
  return matrix.to(a.device()).as(a.dtype());
}

}  // namespace

Lu lu(const Array& a) {
  detail::require_rank(a, 2, "lu");
  const Array batch = unscaled_copy(a, "lu");
  const std::int64_t steps = std::min(a.extent(0), a.extent(1));
  const detail::Pivots pivots = steps > 0 ? detail::routines_for(a).factor_lu(batch) : detail::Pivots{};
  return {.p = permutation_matrix(a, pivots.swaps),
          .l = detail::triangle_of(batch, a.extent(0), steps, Triangle::unit_lower).at(0, 0),
          .u = detail::triangle_of(batch, steps, a.extent(1), Triangle::upper).at(0, 0)};
}

Qr qr(const Array& a, Basis basis) {
  detail::require_rank(a, 2, "qr");
  const detail::WorkingCopy work = detail::finite_copy(a, "qr");
  const std::int64_t rows = a.extent(0);
  const std::int64_t vectors = basis == Basis::full ? rows : std::min(rows, a.extent(1));
  const Array q = detail::new_identities(work.matrices(), rows, vectors);
  if (a.size() > 0) detail::routines_for(a).factor_qr(work.matrices(), q);
  const Array r = detail::triangle_of(work.matrices(), vectors, a.extent(1), Triangle::upper);
  work.finish_scaled(r);
  return {q.at(0, 0), r.at(0, 0)};
}

Array cholesky(const Array& a) {
  detail::require_square(a, 2, "cholesky");
  const Array batch = unscaled_copy(a, "cholesky");
  if (a.size() == 0) return batch.at(0, 0);
  const detail::Routines& routines = detail::routines_for(a);
  // An indefinite matrix can overflow to NaN, which passes the test for a negative pivot.
  if (!routines.factor_cholesky(batch) || !std::isfinite(routines.measure(batch).front().largest)) {
    throw Error(ErrorKind::numerical, "cholesky: the matrix is not positive definite");
  }
  routines.keep(batch, Triangle::lower);
  return batch.at(0, 0);
}

}  // namespace ketwarp::linalg
