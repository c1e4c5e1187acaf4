// Where a step finds its data in a loaded program's memory, on any device.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend.hpp"

namespace ketwarp::detail {

template <class Real>
inline constexpr DType kDTypeOf = sizeof(Real) == sizeof(double) ? DType::complex128 : DType::complex64;

// Partial sums for one member of a batch.
inline u64 partial_stride(const Program& program) { return program.overlaps_held * program.sums_per_overlap; }

// The pairs of a sweep, in equal shares for the first `blocks` blocks. Any further blocks have none.
struct SweepShares {
  u64 blocks = 0;
  u64 pairs_each = 0;
};

// A sweep that takes an overlap rotates a pair of psi and the same pair of lambda together.
inline SweepShares sweep_shares(const Step& step) {
  const int fixed_bits = std::popcount(std::get<Sweep>(step.work).mask) + (step.overlap_count == 0 ? 0 : 1);
  const u64 pairs = u64{1} << (step.qubits - fixed_bits);
  const u64 blocks = std::min(pairs, step.blocks);
  return {blocks, pairs / blocks};
}

template <class Real>
PassBuffers<Real> step_buffers(const Program& program, const Step& step, const Amplitudes& state,
                               bool from_zero, const Complex<Real>* table,
                               const Complex<double>* wide_matrices, double* partial_sums) {
  const auto* pass = std::get_if<Pass>(&step.work);
  return {.state = state.as<Real>(),
          .table = table,
          .wide_matrices = wide_matrices,
          .partial_sums = partial_sums + (step.overlaps_waiting * step.blocks),
          .state_stride = state.stride,
          .table_stride = program.recipes.size(),
          .partial_stride = partial_stride(program),
          .first_scalar = pass == nullptr ? 0 : pass->first_scalar,
          .from_zero = from_zero};
}

}  // namespace ketwarp::detail
