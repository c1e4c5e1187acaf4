// Arithmetic shared by nvcc, NVRTC and the host. NVRTC finds no standard header, so this folder uses none.
// Every fused multiply-add is written out and contraction is off, so that all three round alike.
#pragma once

#ifdef __CUDACC_RTC__
#define KW_INLINE __device__ __forceinline__
#elif defined(__CUDACC__)
#define KW_INLINE __host__ __device__ __forceinline__
#else
#define KW_INLINE inline
#endif

#ifdef __CUDA_ARCH__
#define KW_UNROLL _Pragma("unroll")
#define KW_UNROLL_4 _Pragma("unroll 4")
#define KW_NO_UNROLL _Pragma("unroll 1")
#else
#define KW_UNROLL
#define KW_UNROLL_4
#define KW_NO_UNROLL
#endif

namespace ketwarp::detail {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = decltype(sizeof(0));  // the same type as std::uint64_t on 64-bit Linux
static_assert(sizeof(u64) == 8);

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

KW_INLINE double fused(double a, double b, double c) {
#ifdef __CUDA_ARCH__
  return __fma_rn(a, b, c);
#else
  return __builtin_fma(a, b, c);
#endif
}

KW_INLINE float fused(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return __fmaf_rn(a, b, c);
#else
  return __builtin_fmaf(a, b, c);
#endif
}

template <class Real>
KW_INLINE Complex<Real> multiply(Complex<Real> a, Complex<Real> b) {
  return {fused(a.re, b.re, -(a.im * b.im)), fused(a.im, b.re, a.re * b.im)};
}

// a * b + c
template <class Real>
KW_INLINE Complex<Real> multiply_add(Complex<Real> a, Complex<Real> b, Complex<Real> c) {
  return {fused(a.re, b.re, fused(-a.im, b.im, c.re)), fused(a.re, b.im, fused(a.im, b.re, c.im))};
}

template <class To, class From>
KW_INLINE Complex<To> convert(Complex<From> z) {
  return {static_cast<To>(z.re), static_cast<To>(z.im)};
}

template <class Real>
KW_INLINE double probability(Complex<Real> amplitude) {
  const Complex<double> z = convert<double>(amplitude);
  return z.re * z.re + z.im * z.im;
}

KW_INLINE bool has_odd_parity(u64 bits) {
#ifdef __CUDA_ARCH__
  return (__popc(static_cast<u32>(bits) ^ static_cast<u32>(bits >> 32)) & 1) != 0;
#else
  return __builtin_parityll(bits) != 0;
#endif
}

KW_INLINE constexpr bool has_bit(u64 bits, int position) { return ((bits >> position) & 1) != 0; }

template <int Value>
struct Constant {
  static constexpr int kValue = Value;
  KW_INLINE constexpr operator int() const { return Value; }
};

// Calls `body(Constant<i>())` for each i below `Count`. Left to unroll hundreds of loops in one pass, the
// compiler takes minutes and then gives up, with the amplitudes in local memory.
template <int Count, class Body>
KW_INLINE void unrolled(const Body& body) {
  if constexpr (Count > 1) unrolled<Count - 1>(body);
  body(Constant<Count - 1>());
}

// Spreads `bits` out, leaving a zero at each set position of `gaps`.
KW_INLINE u64 insert_zeros(u64 bits, u64 gaps) {
  for (; gaps != 0; gaps &= gaps - 1) {
    const u64 below = (gaps - 1) & ~gaps;
    bits = (bits & below) | ((bits & ~below) << 1);
  }
  return bits;
}

// The XOR of the columns that the lowest `Count` bits of `selection` name.
template <int Count, class Column>
KW_INLINE Column combine(const Column* columns, u32 selection) {
  Column sum = 0;
  unrolled<Count>([&](auto i) { sum ^= has_bit(selection, i) ? columns[i] : Column{0}; });
  return sum;
}

}  // namespace ketwarp::detail
