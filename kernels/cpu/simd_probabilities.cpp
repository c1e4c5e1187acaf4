// Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd_probabilities.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_probabilities.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u32 kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vector widened(Vector values) { return values; }
HWY_INLINE Vector widened(hn::Vec<hn::Rebind<float, Tag>> values) { return hn::PromoteTo(Tag(), values); }

template <class Real>
HWY_INLINE Vector probabilities_at(const Complex<Real>* amplitudes) {
  const hn::Rebind<Real, Tag> tag;
  hn::Vec<decltype(tag)> re;
  hn::Vec<decltype(tag)> im;
  hn::LoadInterleaved2(tag, &amplitudes->re, re, im);
  return hn::Add(hn::Mul(widened(re), widened(re)), hn::Mul(widened(im), widened(im)));
}

template <class Real>
void fold(const FoldRun<Real> run) {
  std::fill_n(run.sums, run.length, 0.0);
  u64 offset = 0;
  for (u32 term = 0; term < run.fold.terms; ++term) {
    for (u64 i = 0; i < run.length; i += kLanes) {
      hn::StoreU(hn::Add(hn::LoadU(Tag(), run.sums + i), probabilities_at(run.first + offset + i)), Tag(),
                 run.sums + i);
    }
    offset = next_subset(offset, run.fold.summed);
  }
}

HWY_INLINE Vector transformed_across_lanes(Vector values) {
  const hn::RebindToSigned<Tag> whole;
  const auto lanes = hn::Iota(whole, 0);
  KW_UNROLL_ALL
  for (u32 distance = 1; distance < kLanes; distance *= 2) {
    const auto step = hn::Set(whole, distance);
    const Vector signs = hn::IfThenElse(hn::RebindMask(Tag(), hn::TestBit(lanes, step)), hn::Set(Tag(), -1),
                                        hn::Set(Tag(), 1));
    values = hn::MulAdd(values, signs,
                        hn::TableLookupLanes(values, hn::IndicesFromVec(Tag(), hn::Xor(lanes, step))));
  }
  return values;
}

// Transforms `Count` vectors in registers, and stores them `distance` apart.
template <u32 Count>
HWY_INLINE void transform_and_store(Vector (&values)[Count], double* first, u32 distance) {
  KW_UNROLL_ALL
  for (u32 step = 1; step < Count; step *= 2) {
    KW_UNROLL_ALL
    for (u32 low = 0; low < Count; ++low) {
      if ((low & step) != 0) continue;
      const Vector even = values[low];
      values[low] = hn::Add(even, values[low | step]);
      values[low | step] = hn::Sub(even, values[low | step]);
    }
  }
  KW_UNROLL_ALL
  for (u64 k = 0; k < Count; ++k) hn::Store(values[k], Tag(), first + (k * distance));
}

// The transform's steps from `distance` up to `Count` times that.
template <u32 Count>
HWY_INLINE void transform_steps(double* tile, u32 size, u32 distance) {
  for (u32 start = 0; start < size; start += Count * distance) {
    for (double* first = tile + start; first < tile + start + distance; first += kLanes) {
      Vector values[Count];
      KW_UNROLL_ALL
      for (u64 k = 0; k < Count; ++k) values[k] = hn::Load(Tag(), first + (k * distance));
      transform_and_store(values, first, distance);
    }
  }
}

template <class Real>
void add_parities(const ParityPart<Real> job) {
  constexpr u32 kRadix = 8;
  alignas(64) double transform[1U << kMostParityTileBits];
  const u32 size = job.plan.tile_size();
  std::fill_n(job.sums, job.plan.masks, 0.0);
  for (u64 tile = 0; tile < job.plan.tiles_in_part; ++tile) {
    const u64 first = job.plan.first_index(job.part, tile);
    for (u32 i = 0; i < size; i += kRadix * kLanes) {
      Vector values[kRadix];
      KW_UNROLL_ALL
      for (u64 k = 0; k < kRadix; ++k)
        values[k] = transformed_across_lanes(probabilities_at(job.psi + first + i + (k * kLanes)));
      transform_and_store(values, transform + i, kLanes);
    }
    u32 distance = kRadix * kLanes;
    for (; distance * kRadix <= size; distance *= kRadix) transform_steps<kRadix>(transform, size, distance);
    for (; distance < size; distance *= 2) transform_steps<2>(transform, size, distance);
    for (u64 k = 0; k < job.plan.masks; ++k) job.sums[k] += job.plan.share_of(job.masks[k], first, transform);
  }
}

}  // namespace

void fold_double(const FoldRun<double>& run) { fold(run); }
void fold_float(const FoldRun<float>& run) { fold(run); }
void parities_double(const ParityPart<double>& job) { add_parities(job); }
void parities_float(const ParityPart<float>& job) { add_parities(job); }

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(fold_double);
HWY_EXPORT(fold_float);
HWY_EXPORT(parities_double);
HWY_EXPORT(parities_float);

void fold_run(const FoldRun<double>& run) { HWY_DYNAMIC_DISPATCH(fold_double)(run); }
void fold_run(const FoldRun<float>& run) { HWY_DYNAMIC_DISPATCH(fold_float)(run); }
void sum_parities(const ParityPart<double>& job) { HWY_DYNAMIC_DISPATCH(parities_double)(job); }
void sum_parities(const ParityPart<float>& job) { HWY_DYNAMIC_DISPATCH(parities_float)(job); }

}  // namespace ketwarp::detail
#endif
