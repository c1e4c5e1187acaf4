// The SVD of any shape, from routines that take neither wide nor very tall matrices.
#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/solvers/batch.hpp"

namespace ketwarp::linalg {
namespace {

using detail::Triangle;
using detail::WorkingCopy;

bool is_wide(const Array& a) { return a.extent(-2) < a.extent(-1); }
Array upright(const Array& a) { return is_wide(a) ? a.transposed() : a; }

// If the transpose of A is U S V^H, then A is (V^H)^T S U^T.
template <class Factors>
Factors transposed(Factors factors) {
  const Array u = factors.u;
  factors.u = factors.vh.transposed();
  factors.vh = u.transposed();
  return factors;
}

Array triangular_factor(const Array& batch, const Array& q) {
  detail::routines_for(batch).factor_qr(batch, q);
  return detail::triangle_of(batch, std::min(batch.extent(1), batch.extent(2)), batch.extent(2),
                             Triangle::upper);
}

// Decomposes the square R of A = Q R in place of a tall A.
BatchedSvd through_qr(const Array& a, std::optional<Basis> basis,
                      const std::function<BatchedSvd(const Array&)>& decompose) {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  const Array q = basis ? detail::new_batch(a, rows, basis == Basis::full ? rows : columns) : Array();
  BatchedSvd factors = decompose(triangular_factor(a, q));
  if (basis) {
    const Array leading = q.slice(2, 0, columns);
    leading.assign(matmul(leading, factors.u));
    factors.u = q;
  }
  return factors;
}

BatchedSvd of_empty(const Array& a, std::optional<Basis> basis) {
  const std::int64_t rows = a.extent(1);
  const std::int64_t columns = a.extent(2);
  return {.u = detail::new_identities(a, rows, basis == Basis::full ? rows : columns),
          .s = detail::new_values(a, columns),
          .vh = detail::new_batch(a, columns, columns)};
}

BatchedSvd of_upright(WorkingCopy work, std::optional<Basis> basis) {
  // Up to here a GPU takes a whole batch in one call, which a QR of each matrix would spoil.
  constexpr std::int64_t kSmallOrder = 32;
  const Array& a = work.matrices();
  const auto directly = [&](const Array& batch) { return detail::routines_for(batch).svd(batch, basis); };
  // Besides saving work, the QR keeps cuSOLVER from asking for a workspace of rows x rows.
  const bool tall = a.extent(1) > kSmallOrder && a.extent(1) >= 2 * a.extent(2);
  BatchedSvd factors = a.size() == 0 ? of_empty(a, basis)
                       : tall        ? through_qr(a, basis, directly)
                                     : directly(a);
  work.report(factors.status);
  work.finish_scaled(factors.s);
  if (basis) {
    work.finish(factors.u);
    work.finish(factors.vh);
  }
  factors.status = work.status();
  return factors;
}

// A matrix of few rows with the singular values of the upright `a`: the stacked R factors of its slabs. This
// never copies the whole of `a`, and keeps every sum short enough to stay accurate.
Array shortened(Array a, std::string_view operation) {
  const std::int64_t columns = a.extent(1);
  if (columns == 0) return a;
  // A slab should fit the CPU's cache, but be worth a GPU's launches.
  const std::int64_t slab_entries = a.device().is_gpu() ? 1 << 24 : 1 << 15;
  const std::int64_t most_rows = a.device().is_gpu() ? 1 << 18 : 1 << 10;
  const std::int64_t slab_rows = std::max(8 * columns, std::min(most_rows, slab_entries / columns));
  while (a.extent(0) > slab_rows) {
    const std::int64_t rows = a.extent(0);
    const std::int64_t slabs = (rows + slab_rows - 1) / slab_rows;
    const Array stack = Array::zeros({columns, slabs * columns}, a.dtype(), a.device()).transposed();
    for (std::int64_t slab = 0; slab < slabs; ++slab) {
      const std::int64_t first = slab * slab_rows;
      const WorkingCopy work =
          detail::finite_copy(a.slice(0, first, std::min(rows, first + slab_rows)), operation);
      const Array r = triangular_factor(work.matrices(), Array());
      work.finish_scaled(r);
      stack.slice(0, slab * columns, slab * columns + r.extent(1)).assign(r.at(0, 0));
    }
    a = stack;
  }
  return a;
}

void require_valid(const JacobiOptions& options) {
  if (!std::isfinite(options.tolerance) || options.tolerance < 0 || options.max_sweeps < 1) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("svd_jacobi needs a finite tolerance of 0 or more and at least 1 sweep, not {} and {}",
                    options.tolerance, options.max_sweeps));
  }
}

}  // namespace

Svd svd(const Array& a, Basis basis) {
  detail::require_rank(a, 2, "svd");
  const BatchedSvd batch = of_upright(detail::finite_copy(upright(a), "svd"), basis);
  detail::require_ok(batch.status.front(), "svd");
  const Svd factors = {batch.u.at(0, 0), batch.s.at(0, 0), batch.vh.at(0, 0)};
  return is_wide(a) ? transposed(factors) : factors;
}

Array singular_values(const Array& a) {
  constexpr std::string_view kName = "singular_values";
  detail::require_rank(a, 2, kName);
  const BatchedSvd batch = of_upright(detail::finite_copy(shortened(upright(a), kName), kName), std::nullopt);
  detail::require_ok(batch.status.front(), kName);
  return batch.s.at(0, 0);
}

BatchedSvd svd_batched(const Array& a, Basis basis) {
  detail::require_rank(a, 3, "svd_batched");
  const BatchedSvd factors = of_upright(WorkingCopy(upright(a)), basis);
  return is_wide(a) ? transposed(factors) : factors;
}

JacobiSvd svd_jacobi(const Array& a, const JacobiOptions& options) {
  constexpr std::string_view kName = "svd_jacobi";
  detail::require_rank(a, 2, kName);
  require_valid(options);
  JacobiOptions settings = options;
  if (settings.tolerance == 0) settings.tolerance = detail::epsilon_of(a.dtype());
  const std::optional<Basis> basis = options.vectors ? std::optional(options.basis) : std::nullopt;
  const WorkingCopy work = detail::finite_copy(basis ? upright(a) : shortened(upright(a), kName), kName);
  const Array& matrix = work.matrices();

  JacobiSvd result = {.converged = true};
  const auto by_sweeps = [&](const Array& square) {
    result = detail::routines_for(square).svd_jacobi(square, settings);
    return BatchedSvd{result.factors.u, result.factors.s, result.factors.vh};
  };
  const bool tall = matrix.extent(1) > matrix.extent(2);
  const BatchedSvd batch = a.size() == 0 ? of_empty(matrix, basis)
                           : tall        ? through_qr(matrix, basis, by_sweeps)
                                         : by_sweeps(matrix);
  work.finish_scaled(batch.s);
  result.residual /= work.factors().front();
  result.factors = {.s = batch.s.at(0, 0)};
  if (!basis) return result;
  result.factors.u = batch.u.at(0, 0);
  result.factors.vh = batch.vh.at(0, 0);
  if (is_wide(a)) result.factors = transposed(result.factors);
  return result;
}

}  // namespace ketwarp::linalg
