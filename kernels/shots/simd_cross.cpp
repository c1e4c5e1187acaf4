// Highway compiles this file once for each instruction set.
#include "kernels/shots/simd_cross.hpp"

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shots/simd_cross.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
HWY_INLINE PackedHermitian cross_plainly(const Sweep& pairs, const Complex<Real>* psi,
                                         const Complex<Real>* lambda, u64 first, u64 count) {
  PackedHermitian entries{};
  for (u64 index = first; index < first + count; ++index) {
    if ((index & pairs.mask) == pairs.value) cross_pair(pairs, psi, lambda, index, entries.data());
  }
  return entries;
}

#if HWY_TARGET == HWY_SCALAR

template <class Real>
HWY_INLINE PackedHermitian cross(const Sweep& pairs, const Complex<Real>* psi, const Complex<Real>* lambda,
                                 u64 first, u64 count) {
  return cross_plainly(pairs, psi, lambda, first, count);
}

#else

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector load(const Complex<double>* from) { return hn::Load(Tag(), &from->re); }
HWY_INLINE Vector load(const Complex<float>* from) {
  return hn::PromoteTo(Tag(), hn::Load(hn::Rebind<float, Tag>(), &from->re));
}

// Every lane is summed as if it held a first state. Its own bits decide at the end whether it counts.
template <class Real>
HWY_INLINE PackedHermitian cross(const Sweep& pairs, const Complex<Real>* psi, const Complex<Real>* lambda,
                                 u64 first, u64 count) {
  constexpr u64 kLanes = hn::MaxLanes(Tag());
  constexpr u64 kInner = (kLanes / 2) - 1;
  if (count <= kInner) return cross_plainly(pairs, psi, lambda, first, count);
  if (((first ^ pairs.value) & pairs.mask) >= count) return {};
  HWY_ALIGN std::int64_t lanes[kLanes];
  for (u64 lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<int>(lane ^ (2 * (pairs.x & kInner)));
  const auto to_partners = hn::SetTableIndices(Tag(), lanes);

  Vector direct[4];   // re re, im im
  Vector crossed[4];  // re im, im re
  for (int k = 0; k < 4; ++k) direct[k] = crossed[k] = hn::Zero(Tag());
  const u64 fixed = pairs.mask | kInner;
  for (u64 free = 0; free < count; free = ((free | fixed) + 1) & ~fixed) {
    const u64 index = first | (pairs.value & ~kInner) | free;
    const u64 partner = index ^ (pairs.x & ~kInner);
    const Vector sign = hn::Set(Tag(), has_odd_parity(index & pairs.z) ? -1 : 1);
    const Vector a[] = {hn::Mul(sign, load(psi + index)),
                        hn::Mul(sign, hn::TableLookupLanes(load(psi + partner), to_partners))};
    const Vector b[] = {load(lambda + index), hn::TableLookupLanes(load(lambda + partner), to_partners)};
    HWY_UNROLL(4)
    for (int k = 0; k < 4; ++k) {
      direct[k] = hn::MulAdd(a[k / 2], b[k % 2], direct[k]);
      crossed[k] = hn::MulAdd(a[k / 2], hn::Reverse2(Tag(), b[k % 2]), crossed[k]);
    }
  }

  PackedHermitian entries{};
  for (std::size_t k = 0; k < 4; ++k) {
    HWY_ALIGN double real[kLanes];
    HWY_ALIGN double imaginary[kLanes];
    hn::Store(direct[k], Tag(), real);
    hn::Store(crossed[k], Tag(), imaginary);
    for (u64 inner = 0; inner <= kInner; ++inner) {
      if (((inner ^ pairs.value) & pairs.mask & kInner) != 0) continue;
      const double sign = has_odd_parity(inner & pairs.z) ? -1 : 1;
      entries[2 * k] += sign * (real[2 * inner] + real[(2 * inner) + 1]);
      entries[(2 * k) + 1] += sign * (imaginary[(2 * inner) + 1] - imaginary[2 * inner]);
    }
  }
  return entries;
}

#endif

PackedHermitian cross_double(const Sweep& pairs, const Complex<double>* psi, const Complex<double>* lambda,
                             u64 first, u64 count) {
  return cross(pairs, psi, lambda, first, count);
}
PackedHermitian cross_float(const Sweep& pairs, const Complex<float>* psi, const Complex<float>* lambda,
                            u64 first, u64 count) {
  return cross(pairs, psi, lambda, first, count);
}

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(cross_double);
HWY_EXPORT(cross_float);

PackedHermitian cross_states(const Sweep& pairs, const Complex<double>* psi, const Complex<double>* lambda,
                             u64 first, u64 count) {
  return HWY_DYNAMIC_DISPATCH(cross_double)(pairs, psi, lambda, first, count);
}
PackedHermitian cross_states(const Sweep& pairs, const Complex<float>* psi, const Complex<float>* lambda,
                             u64 first, u64 count) {
  return HWY_DYNAMIC_DISPATCH(cross_float)(pairs, psi, lambda, first, count);
}

}  // namespace ketwarp::detail
#endif
