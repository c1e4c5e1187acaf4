// Sums of probabilities on the CPU. They add in the order of the GPU's threads, whatever the instruction set.
#pragma once

#include "kernels/cpu/simd.hpp"
#include "kernels/marginals.hpp"
#include "kernels/parities.hpp"

namespace ketwarp::detail {

// Sums of a fold that read runs of amplitudes: `length` is a multiple of kMaxTileLanes.
template <class Real>
struct FoldRun {
  Fold fold;
  const Complex<Real>* first;
  u64 length;
  double* sums;
};

void fold_run(const FoldRun<double>& run);
void fold_run(const FoldRun<float>& run);

template <class Real>
struct ParityPart {
  ParityPlan plan;
  const u64* masks;
  const Complex<Real>* psi;
  u64 part;
  double* sums;  // one for each mask
};

void sum_parities(const ParityPart<double>& job);
void sum_parities(const ParityPart<float>& job);

}  // namespace ketwarp::detail
