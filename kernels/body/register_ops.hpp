// What one thread does to the amplitudes in its registers. Both GPU tiers and the host run this code.
#pragma once

#include "kernels/body/pass_data.hpp"

namespace ketwarp::detail {

// Amplitudes are indexed only by constants, so they never leave registers.
template <class Real, int RegisterBits>
struct Registers {
  using Amplitude = Complex<Real>;
  static constexpr int kCount = 1 << RegisterBits;

  Amplitude v[kCount];

  // Calls `body(k)` for each active k below `Count` that has none of the bits `Without`.
  template <int Count = kCount, int Without = 0, class Body>
  KW_INLINE static void for_each(u32 active, const Body& body) {
    unrolled<Count>([&](auto k) {
      if constexpr ((decltype(k)::kValue & Without) == 0) {
        if (has_bit(active, k)) body(k);
      }
    });
  }

  // Calls `update(k, low, high)` for each active pair of amplitudes that differ in bit `Target`.
  template <int Target, class Update>
  KW_INLINE void for_pairs(u32 active, Update update) {
    for_each<kCount, 1 << Target>(active, [&](auto k) { update(k, v[k], v[k | (1 << Target)]); });
  }

  // The tangent is unbounded but finite, and relative rounding does not depend on its size.
  template <int Target, bool AboutY>
  KW_INLINE void rotate_scaled(Real t) {
    for_pairs<Target>(~0U, [t](int, Amplitude& low, Amplitude& high) {
      const Amplitude a = low;
      const Amplitude b = high;
      if constexpr (AboutY) {
        low = {fused(-t, b.re, a.re), fused(-t, b.im, a.im)};
        high = {fused(t, a.re, b.re), fused(t, a.im, b.im)};
      } else {
        low = {fused(t, b.im, a.re), fused(-t, b.re, a.im)};
        high = {fused(t, a.im, b.re), fused(-t, a.re, b.im)};
      }
    });
  }

  template <int Target, bool AboutY>
  KW_INLINE void rotate(Real c, Real sine, u32 active, u32 signs) {
    for_pairs<Target>(active, [=](int k, Amplitude& low, Amplitude& high) {
      const Real s = has_bit(signs, k) ? -sine : sine;
      const Amplitude a = low;
      const Amplitude b = high;
      if constexpr (AboutY) {
        low = {fused(c, a.re, -s * b.re), fused(c, a.im, -s * b.im)};
        high = {fused(c, b.re, s * a.re), fused(c, b.im, s * a.im)};
      } else {
        low = {fused(c, a.re, s * b.im), fused(c, a.im, -s * b.re)};
        high = {fused(c, b.re, s * a.im), fused(c, b.im, -s * a.re)};
      }
    });
  }

  KW_INLINE void scale(Real factor) {
    unrolled<kCount>([&](auto k) { v[k] = {v[k].re * factor, v[k].im * factor}; });
  }

  KW_INLINE void multiply_by(Amplitude factor, u32 active) {
    for_each(active, [&](auto k) { v[k] = multiply(v[k], factor); });
  }

  // Selects rather than branches: the lanes of a warp often disagree on `enabled`.
  template <int Target>
  KW_INLINE void flip(u32 active, bool enabled) {
    for_pairs<Target>(active, [enabled](int, Amplitude& low, Amplitude& high) {
      const Amplitude a = low;
      const Amplitude b = high;
      low = {enabled ? b.re : a.re, enabled ? b.im : a.im};
      high = {enabled ? a.re : b.re, enabled ? a.im : b.im};
    });
  }

  KW_INLINE static void mix(const Amplitude* m, Amplitude& low, Amplitude& high) {
    const Amplitude a = low;
    const Amplitude b = high;
    low = multiply_add(m[0], a, multiply(m[1], b));
    high = multiply_add(m[3], b, multiply(m[2], a));
  }

  template <int Target>
  KW_INLINE void apply_matrix(const Amplitude* m, u32 active) {
    for_pairs<Target>(active, [m](int, Amplitude& low, Amplitude& high) { mix(m, low, high); });
  }

  template <int Low, int High, bool Odd>
  KW_INLINE void apply_block(const Amplitude* m) {
    constexpr int kBoth = (1 << Low) | (1 << High);
    constexpr int kFirst = Odd ? 1 << Low : 0;
    for_each<kCount, kBoth>(~0U, [&](auto k) { mix(m, v[k | kFirst], v[k | (kFirst ^ kBoth)]); });
  }

  template <int Low, int High>
  KW_INLINE void apply_matrix(const Amplitude* m, u32 active) {
    constexpr int kLow = 1 << Low;
    constexpr int kHigh = 1 << High;
    for_each<kCount, kLow | kHigh>(active, [&](auto k) {
      const Amplitude a = v[k];
      const Amplitude b = v[k | kLow];
      const Amplitude c = v[k | kHigh];
      const Amplitude d = v[k | kLow | kHigh];
      const auto dot = [&](const Amplitude* row) {
        return multiply_add(row[3], d, multiply_add(row[2], c, multiply_add(row[1], b, multiply(row[0], a))));
      };
      v[k] = dot(m);
      v[k | kLow] = dot(m + 4);
      v[k | kHigh] = dot(m + 8);
      v[k | kLow | kHigh] = dot(m + 12);
    });
  }

  template <int Low, int High>
  KW_INLINE void apply_givens(const Amplitude* m) {
    constexpr int kLow = 1 << Low;
    constexpr int kHigh = 1 << High;
    for_each<kCount, kLow | kHigh>(~0U, [&](auto k) {
      Amplitude w[4] = {v[k], v[k | kLow], v[k | kHigh], v[k | kLow | kHigh]};
      unrolled<kGivensRotations>([&](auto rotation) {
        constexpr int kAt = decltype(rotation)::kValue;
        constexpr int kFirst = givens_pair(kAt);
        const Amplitude first = w[kFirst];
        w[kFirst] = multiply_add(m[2 * kAt], w[kFirst + 1], first);
        w[kFirst + 1] = multiply_add(m[(2 * kAt) + 1], first, w[kFirst + 1]);
      });
      const Amplitude factors = m[kGivensEntries - 2];
      v[k] = w[0];
      v[k | kLow] = {w[1].re * factors.re, w[1].im * factors.re};
      v[k | kHigh] = {w[2].re * factors.im, w[2].im * factors.im};
      v[k | kLow | kHigh] = multiply(w[3], m[kGivensEntries - 1]);
    });
  }

  // Im <lambda|P|psi> over this thread's amplitudes; psi is the lower half of them and lambda the upper.
  template <Opcode Op, int Target>
  [[nodiscard]] KW_INLINE Real overlap(u32 active, u32 signs) const {
    constexpr int kHalf = kCount / 2;
    constexpr int kFlip = Op == Opcode::overlap_z ? 0 : 1 << Target;
    Real sums[2] = {0, 0};  // two chains, to hide the latency of one
    for_each<kHalf>(active, [&](auto k) {
      const Amplitude lambda = v[k | kHalf];
      Amplitude psi = v[k ^ kFlip];
      if constexpr (Op == Opcode::overlap_y) {
        psi = has_bit(k, Target) ? Amplitude{-psi.im, psi.re} : Amplitude{psi.im, -psi.re};
      }
      if (has_bit(signs, k)) psi = {-psi.re, -psi.im};
      sums[0] = fused(lambda.re, psi.im, sums[0]);
      sums[1] = fused(lambda.im, psi.re, sums[1]);
    });
    return sums[0] - sums[1];
  }
};

}  // namespace ketwarp::detail
