// Sums of a sector's vectors, and their overlaps. Highway compiles this file once for each instruction set.
#include "kernels/sector/cpu/simd.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sector/cpu/simd_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u64 kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vector load(const double* reals) { return hn::LoadU(Tag(), reals); }
HWY_INLINE Vector load(const float* reals) {
  return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), reals));
}

template <class Real>
double overlap(const OverlapsJob& job, u32 member, u64 first, u64 end) {
  const Real* const a = job.a.reals<Real>(member);
  const Real* const b = job.b.reals<Real>(member);
  Vector even = hn::Zero(Tag());
  Vector odd = even;
  for (; first + (2 * kLanes) <= end; first += 2 * kLanes) {
    even = hn::MulAdd(load(a + first), load(b + first), even);
    odd = hn::MulAdd(load(a + first + kLanes), load(b + first + kLanes), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(Tag(), hn::Add(even, odd)));
  for (; first < end; ++first) sum += static_cast<double>(a[first]) * b[first];
  return sum;
}

template <class Real>
void combine(const CombineJob& job, u64 first, u64 end) {
  constexpr u64 kStretch = 1024;
  alignas(64) std::array<std::array<double, kStretch>, CombineJob::kMostOutputs> sums;
  for (; first < end; first += kStretch) {
    const u64 count = std::min(kStretch, end - first);
    for (u32 k = 0; k < job.out.members; ++k) std::fill_n(sums[k].data(), count, 0.0);
    for (u32 j = 0; j < job.in.members; ++j) {
      const Real* const HWY_RESTRICT source = job.in.reals<Real>(j) + first;
      for (u32 k = 0; k < job.out.members; ++k) {
        const double weight = job.weights[j][k];
        for (u64 i = 0; i < count; ++i) sums[k][i] += weight * source[i];
      }
    }
    for (u32 k = 0; k < job.out.members; ++k) {
      std::transform(sums[k].data(), sums[k].data() + count, job.out.reals<Real>(k) + first,
                     [](double sum) { return static_cast<Real>(sum); });
    }
  }
}

double overlap_of(const OverlapsJob& job, u32 member, u64 first, u64 end) {
  return (job.a.is_single ? overlap<float> : overlap<double>)(job, member, first, end);
}

void combine_of(const CombineJob& job, u64 first, u64 end) {
  (job.in.is_single ? combine<float> : combine<double>)(job, first, end);
}

}  // namespace
}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(overlap_of);
HWY_EXPORT(combine_of);

double overlap_piece(const OverlapsJob& job, u32 member, u64 first, u64 end) {
  return HWY_DYNAMIC_DISPATCH(overlap_of)(job, member, first, end);
}

void combine_piece(const CombineJob& job, u64 first, u64 end) {
  HWY_DYNAMIC_DISPATCH(combine_of)(job, first, end);
}

}  // namespace ketwarp::detail
#endif
