// Where a step finds its data in a loaded program's memory, on any device.
#pragma once

#include "kernels/backend.hpp"

namespace ketwarp::detail {

template <class Real>
inline constexpr DType kDTypeOf = sizeof(Real) == sizeof(double) ? DType::complex128 : DType::complex64;

// Partial sums for one member of a batch.
inline u64 partial_stride(const Program& program) { return program.overlaps_held * program.sums_per_overlap; }

// A sweep that takes an overlap rotates a pair of psi and the same pair of lambda together.
inline u64 sweep_pairs(const Step& step) {
  return u64{1} << (step.qubits - (step.overlap_count == 0 ? 1 : 2));
}

template <class Real>
PassBuffers<Real> step_buffers(const Program& program, const Step& step, const Amplitudes& state,
                               bool from_zero, const Complex<Real>* table,
                               const Complex<double>* wide_matrices, double* partial_sums) {
  const auto* pass = std::get_if<Pass>(&step.work);
  return {.state = state.as<Real>(),
          .table = table,
          .wide_matrices = wide_matrices,
          .partial_sums = partial_sums + (step.overlaps_waiting * program.sums_per_overlap),
          .state_stride = state.stride,
          .table_stride = program.recipes.size(),
          .partial_stride = partial_stride(program),
          .first_scalar = pass == nullptr ? 0 : pass->first_scalar,
          .from_zero = from_zero};
}

}  // namespace ketwarp::detail
