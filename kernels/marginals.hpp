// A marginal as a chain of folds. Each sums over a few more of the index bits that are not kept, so that no
// sum is long and all have a fixed order.
#pragma once

#include <vector>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// A fold spares this many low bits if it can. Then neighbouring sums read neighbouring entries.
inline constexpr int kFoldRunBits = 8;

struct Fold {
  u64 summed = 0;  // bits of the index that it reads by
  u32 terms = 1;   // in each sum
  u64 sums = 1;    // for each member
};

// From the amplitudes of `qubits` bits down to the bits of `kept`. There is at least one.
[[nodiscard]] std::vector<Fold> plan_folds(int qubits, u64 kept);

KW_INLINE double weight_of(double sum) { return sum; }
template <class Real>
KW_INLINE double weight_of(Complex<Real> amplitude) {
  return probability(amplitude);
}

template <class Real>
KW_INLINE Complex<Real> times_real(Complex<Real> amplitude, double factor) {
  return {static_cast<Real>(factor * amplitude.re), static_cast<Real>(factor * amplitude.im)};
}

// In ascending order.
KW_INLINE u64 next_subset(u64 subset, u64 set) { return (subset - set) & set; }

// One of the fold's sums, of amplitudes or of the sums of the fold before.
template <class Entry>
KW_INLINE double fold_sum(const Fold& fold, const Entry* entries, u64 which) {
  const Entry* first = entries + insert_zeros(which, fold.summed);
  double sum = 0;
  u64 offset = 0;
  KW_UNROLL_4
  for (u32 term = 0; term < fold.terms; ++term) {
    sum += weight_of(first[offset]);
    offset = next_subset(offset, fold.summed);
  }
  return sum;
}

}  // namespace ketwarp::detail
