// What a thread of a pass does to its amplitudes, with a vector of tiles in place of each number.
// Included once for each instruction set, so it has Highway's toggle in place of an include guard.
#if defined(KW_SIMD_REGISTERS) == defined(HWY_TARGET_TOGGLE)
#ifdef KW_SIMD_REGISTERS
#undef KW_SIMD_REGISTERS
#else
#define KW_SIMD_REGISTERS
#endif

#include "kernels/cpu/simd.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct LaneAmplitude {
  using Tag = hn::CappedTag<Real, kMaxTileLanes>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());

  hn::Vec<Tag> re;
  hn::Vec<Tag> im;

  static HWY_INLINE LaneAmplitude spread(Complex<Real> z) {
    return {hn::Set(Tag(), z.re), hn::Set(Tag(), z.im)};
  }
  static HWY_INLINE LaneAmplitude read(const Real* slot) {
    return {hn::Load(Tag(), slot), hn::Load(Tag(), slot + kLanes)};
  }
  HWY_INLINE void write(Real* slot) const {
    hn::Store(re, Tag(), slot);
    hn::Store(im, Tag(), slot + kLanes);
  }

  [[nodiscard]] HWY_INLINE LaneAmplitude times(const LaneAmplitude& b) const {
    return {hn::NegMulAdd(im, b.im, hn::Mul(re, b.re)), hn::MulAdd(im, b.re, hn::Mul(re, b.im))};
  }
  [[nodiscard]] HWY_INLINE LaneAmplitude times_plus(const LaneAmplitude& b, const LaneAmplitude& c) const {
    return {hn::NegMulAdd(im, b.im, hn::MulAdd(re, b.re, c.re)),
            hn::MulAdd(im, b.re, hn::MulAdd(re, b.im, c.im))};
  }
  // This in the lanes where `enabled` is not 0.
  [[nodiscard]] HWY_INLINE LaneAmplitude where(hn::Vec<Tag> enabled, const LaneAmplitude& otherwise) const {
    const auto mask = hn::Ne(enabled, hn::Zero(Tag()));
    return {hn::IfThenElse(mask, re, otherwise.re), hn::IfThenElse(mask, im, otherwise.im)};
  }
};

// Once the loops are unrolled, amplitudes are indexed only by constants, and so stay in registers.
template <class Real>
struct LaneRegisters {
  using Amplitude = LaneAmplitude<Real>;
  using Tag = typename Amplitude::Tag;
  using Vector = hn::Vec<Tag>;
  static constexpr int kCount = 1 << kCpuRegisterBits;

  Amplitude v[kCount];

  // Whether amplitude k is active, and the first of those that differ only in `bits`.
  static HWY_INLINE bool leads(int k, int bits, u32 active) { return (k & bits) == 0 && has_bit(active, k); }

  // With `Scaled`, the cosine is 1 and `sine` is a tangent.
  template <int Target, bool AboutY, bool Scaled>
  HWY_INLINE void rotate(Vector cosine, Vector sine, u32 active, u32 signs) {
    KW_UNROLL_ALL
    for (int k = 0; k < kCount; ++k) {
      if (!leads(k, 1 << Target, active)) continue;
      Amplitude& low = v[k];
      Amplitude& high = v[k | (1 << Target)];
      const Amplitude a = low;
      const Amplitude b = high;
      if constexpr (!Scaled) {
        low = {hn::Mul(cosine, a.re), hn::Mul(cosine, a.im)};
        high = {hn::Mul(cosine, b.re), hn::Mul(cosine, b.im)};
      }
      const Vector s = has_bit(signs, k) ? hn::Neg(sine) : sine;
      if constexpr (AboutY) {
        low = {hn::NegMulAdd(s, b.re, low.re), hn::NegMulAdd(s, b.im, low.im)};
        high = {hn::MulAdd(s, a.re, high.re), hn::MulAdd(s, a.im, high.im)};
      } else {
        low = {hn::MulAdd(s, b.im, low.re), hn::NegMulAdd(s, b.re, low.im)};
        high = {hn::MulAdd(s, a.im, high.re), hn::NegMulAdd(s, a.re, high.im)};
      }
    }
  }

  HWY_INLINE void scale(Vector factor) {
    KW_UNROLL_ALL
    for (Amplitude& a : v) a = {hn::Mul(a.re, factor), hn::Mul(a.im, factor)};
  }

  HWY_INLINE void multiply_by(const Amplitude& factor, u32 active) {
    KW_UNROLL_ALL
    for (int k = 0; k < kCount; ++k) {
      if (has_bit(active, k)) v[k] = v[k].times(factor);
    }
  }

  template <int Target>
  HWY_INLINE void flip(Vector enabled, u32 active) {
    KW_UNROLL_ALL
    for (int k = 0; k < kCount; ++k) {
      if (!leads(k, 1 << Target, active)) continue;
      const Amplitude low = v[k];
      const Amplitude high = v[k | (1 << Target)];
      v[k] = high.where(enabled, low);
      v[k | (1 << Target)] = low.where(enabled, high);
    }
  }

  // `Offsets` are the register bits of the matrix's columns. `enabled` is null for all lanes.
  template <int... Offsets>
  HWY_INLINE void apply_matrix(const Complex<Real>* matrix, const Vector* enabled, u32 active) {
    constexpr int kOrder = sizeof...(Offsets);
    constexpr int kOffsets[] = {Offsets...};
    KW_UNROLL_ALL
    for (int k = 0; k < kCount; ++k) {
      if (!leads(k, (Offsets | ...), active)) continue;
      Amplitude sums[kOrder];
      KW_UNROLL_ALL
      for (int row = 0; row < kOrder; ++row) {
        const Complex<Real>* entries = matrix + (static_cast<std::ptrdiff_t>(row) * kOrder);
        sums[row] = v[k | kOffsets[0]].times(Amplitude::spread(entries[0]));
        KW_UNROLL_ALL
        for (int i = 1; i < kOrder; ++i)
          sums[row] = v[k | kOffsets[i]].times_plus(Amplitude::spread(entries[i]), sums[row]);
      }
      KW_UNROLL_ALL
      for (int row = 0; row < kOrder; ++row) {
        Amplitude& own = v[k | kOffsets[row]];
        own = enabled == nullptr ? sums[row] : sums[row].where(*enabled, own);
      }
      // Otherwise the compiler keeps the whole matrix for the next group, and spills the amplitudes.
      HWY_FENCE;
    }
  }

  // `Low` and `High` are masks.
  template <int Low, int High>
  HWY_INLINE void apply_givens(const Complex<Real>* entries) {
    constexpr int kOffsets[] = {0, Low, High, Low | High};
    KW_UNROLL_ALL
    for (int rotation = 0; rotation < kGivensRotations; ++rotation) {
      const Amplitude of_second = Amplitude::spread(*entries++);
      const Amplitude of_first = Amplitude::spread(*entries++);
      KW_UNROLL_ALL
      for (int k = 0; k < kCount; ++k) {
        if (!leads(k, Low | High, ~0U)) continue;
        Amplitude& first = v[k | kOffsets[givens_pair(rotation)]];
        Amplitude& second = v[k | kOffsets[givens_pair(rotation) + 1]];
        const Amplitude old = first;
        first = second.times_plus(of_second, old);
        second = old.times_plus(of_first, second);
      }
    }
    const Amplitude factors = Amplitude::spread(entries[0]);
    KW_UNROLL_ALL
    for (int k = 0; k < kCount; ++k) {
      const int bits = k & (Low | High);
      if (bits == Low) v[k] = {hn::Mul(v[k].re, factors.re), hn::Mul(v[k].im, factors.re)};
      if (bits == High) v[k] = {hn::Mul(v[k].re, factors.im), hn::Mul(v[k].im, factors.im)};
      if (bits == (Low | High)) v[k] = v[k].times(Amplitude::spread(entries[1]));
    }
  }

  // Im <lambda|P|psi>; psi is the lower half of the amplitudes and lambda the upper.
  template <Opcode Op, int Target>
  [[nodiscard]] HWY_INLINE Vector overlap(u32 active, u32 signs) const {
    constexpr int kFlip = Op == Opcode::overlap_z ? 0 : 1 << Target;
    Vector first = hn::Zero(Tag());
    Vector second = hn::Zero(Tag());
    KW_UNROLL_ALL
    for (int k = 0; k < kCount / 2; ++k) {
      if (!has_bit(active, k)) continue;
      const Amplitude& lambda = v[k | (kCount / 2)];
      const Amplitude& psi = v[k ^ kFlip];
      const Vector a = Op == Opcode::overlap_y ? psi.re : psi.im;
      const Vector b = Op == Opcode::overlap_y ? psi.im : psi.re;
      const bool negate = has_bit(signs, k) != (Op == Opcode::overlap_y && (k & kFlip) == 0);
      first = negate ? hn::NegMulAdd(lambda.re, a, first) : hn::MulAdd(lambda.re, a, first);
      second = negate ? hn::NegMulAdd(lambda.im, b, second) : hn::MulAdd(lambda.im, b, second);
    }
    return Op == Opcode::overlap_y ? hn::Add(first, second) : hn::Sub(first, second);
  }
};

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
