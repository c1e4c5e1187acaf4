// Solutions and inverses, with the test for singularity that an LU factorisation alone does not give.
#include <cmath>
#include <random>

#include <fmt/core.h>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>

#include "linalg/solvers/batch.hpp"

namespace ketwarp::linalg {
namespace {

using detail::Magnitude;
using detail::WorkingCopy;

// The same arbitrary vector for each matrix, so that no verdict depends on a matrix's place in its batch.
Array probe_vectors(const Array& like) {
  const std::int64_t order = like.extent(1);
  const Array host = Array::empty({like.extent(0), order}, DType::float64);
  auto* const entries = static_cast<double*>(host.data());
  std::minstd_rand random;
  for (std::int64_t i = 0; i < host.size(); ++i) {
    entries[i] = i < order ? static_cast<double>(random()) * 0x1p-30 - 1 : entries[i - order];
  }
  Array probes = detail::new_batch(like, order, 1);
  probes.at(2, 0).assign(host);
  return probes;
}

// One step of inverse iteration estimates the norm of each inverse from below, and closely just when a
// matrix is nearly singular.
std::vector<double> inverse_norms(const Array& lu, const detail::Pivots& pivots) {
  const detail::Routines& routines = detail::routines_for(lu);
  const Array probes = probe_vectors(lu);
  routines.solve_lu(lu, pivots, /*adjoint=*/true, probes);
  const std::vector<Magnitude> before = routines.measure(probes);
  routines.solve_lu(lu, pivots, /*adjoint=*/false, probes);
  const std::vector<Magnitude> after = routines.measure(probes);
  std::vector<double> norms(before.size());
  for (std::size_t i = 0; i < norms.size(); ++i) {
    norms[i] = std::sqrt(after[i].sum_of_squares / before[i].sum_of_squares);
  }
  return norms;
}

// Overwrites the packed right-hand sides `x` with the solutions.
BatchedSolution solve_in_place(const Array& a, const Array& x) {
  WorkingCopy work(a);
  const std::vector<Magnitude> sides = detail::measure(x);
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (!std::isfinite(sides[i].largest)) work.report(i, MatrixStatus::not_finite);
  }
  const Array& lu = work.matrices();
  if (lu.size() == 0) return {x, work.status()};

  const detail::Routines& routines = detail::routines_for(lu);
  const std::vector<Magnitude> sizes = routines.measure(lu);
  const detail::Pivots pivots = routines.factor_lu(lu);
  work.report(pivots.status);
  const std::vector<double> inverse_sizes = inverse_norms(lu, pivots);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const double condition = std::sqrt(sizes[i].sum_of_squares) * inverse_sizes[i];
    const bool regular = condition * detail::epsilon_of(lu.dtype()) < 1;  // False for NaN too.
    if (!regular) work.report(i, MatrixStatus::singular);
  }
  detail::scale_each(x, work.factors());
  if (x.size() > 0) routines.solve_lu(lu, pivots, /*adjoint=*/false, x);
  work.finish(x);
  return {x, work.status()};
}

BatchedSolution solve_any(const Array& a, const Array& b, int rank, std::string_view operation) {
  detail::require_square(a, rank, operation);
  const bool vectors = b.rank() == rank - 1;
  if ((!vectors && b.rank() != rank) || b.extent(0) != a.extent(0) || b.extent(rank - 2) != a.extent(-2)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{}: a right-hand side of shape {} does not fit a matrix of shape {}", operation,
                            detail::shape_text(b.shape()), detail::shape_text(a.shape())));
  }
  if (a.device() != b.device() || a.dtype() != b.dtype()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{}: the matrix is {} on {}, but the right-hand side is {} on {}", operation,
                            to_string(a.dtype()), to_string(a.device()), to_string(b.dtype()),
                            to_string(b.device())));
  }
  if (!vectors) return solve_in_place(a, detail::packed(b));
  const Array x = b.copy();
  const std::int64_t count = rank == 3 ? a.extent(0) : 1;
  BatchedSolution solution = solve_in_place(a, x.reshape({count, 1, a.extent(-1)}).transposed());
  solution.x = solution.x.at(2, 0);
  return solution;
}

BatchedSolution invert_any(const Array& a, int rank, std::string_view operation) {
  detail::require_square(a, rank, operation);
  const Array like = Array::empty({rank == 3 ? a.extent(0) : 1, 0, 0}, a.dtype(), a.device());
  return solve_in_place(a, detail::new_identities(like, a.extent(-1), a.extent(-1)));
}

Array only_solution(const BatchedSolution& solution, std::string_view operation) {
  detail::require_ok(solution.status.front(), operation);
  return solution.x.at(0, 0);
}

}  // namespace

Array solve(const Array& a, const Array& b) { return only_solution(solve_any(a, b, 2, "solve"), "solve"); }

Array inverse(const Array& a) { return only_solution(invert_any(a, 2, "inverse"), "inverse"); }

BatchedSolution solve_batched(const Array& a, const Array& b) { return solve_any(a, b, 3, "solve_batched"); }

BatchedSolution inverse_batched(const Array& a) { return invert_any(a, 3, "inverse_batched"); }

}  // namespace ketwarp::linalg
