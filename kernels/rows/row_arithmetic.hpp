// The numbers of a row, each a scalar on a GPU and a vector of rows on the CPU.
#pragma once

#include <climits>
#include <type_traits>

#include "kernels/rows/row_program.hpp"

// Highway's instruction set is that of the function into which all this is inlined.
#ifdef __CUDACC__
#define KW_ROW_INLINE __device__ __forceinline__
#define KW_ROW_UNROLL KW_UNROLL
#else
#define KW_ROW_INLINE [[gnu::always_inline]] inline
#define KW_ROW_UNROLL _Pragma("GCC unroll 8")
#endif

namespace ketwarp::detail {

template <class Number>
struct alignas(sizeof(Number) <= 8 ? 2 * sizeof(Number) : sizeof(Number)) Amplitude {
  Number re;
  Number im;
};

// On the CPU, a branch on it would often be mispredicted.
template <class Real>
KW_ROW_INLINE Real sign_for(bool is_negative) {
#ifdef __CUDA_ARCH__
  return is_negative ? Real{-1} : Real{1};
#else
  static constexpr Real kSigns[] = {1, -1};
  return kSigns[is_negative ? 1 : 0];
#endif
}

// On a GPU, this spares the units that multiply.
template <class Number>
KW_ROW_INLINE Number negated_if(bool is_negated, const Number& number) {
#ifdef __CUDA_ARCH__
  const int sign = is_negated ? INT_MIN : 0;
  if constexpr (sizeof(Number) == sizeof(float)) return __int_as_float(__float_as_int(number) ^ sign);
  return __hiloint2double(__double2hiint(number) ^ sign, __double2loint(number));
#else
  if constexpr (std::is_floating_point_v<Number>) {
    return number * sign_for<Number>(is_negated);
  } else {
    return number * sign_for<std::remove_cvref_t<decltype(number[0])>>(is_negated);
  }
#endif
}

// Im <lambda|P|psi>, for P = X, Y and Z.
template <class Number>
struct Overlaps {
  Number x;
  Number y;
  Number z;
};

template <class Number>
KW_ROW_INLINE Quaternion<Number> operator*(const Quaternion<Number>& a, const Quaternion<Number>& b) {
  return {(a.w * b.w) - (a.x * b.x) - (a.y * b.y) - (a.z * b.z),
          (a.w * b.x) + (a.x * b.w) + (a.y * b.z) - (a.z * b.y),
          (a.w * b.y) + (a.y * b.w) + (a.z * b.x) - (a.x * b.z),
          (a.w * b.z) + (a.z * b.w) + (a.x * b.y) - (a.y * b.x)};
}

// The overlaps before a gate, from those after it.
template <class Number>
KW_ROW_INLINE Overlaps<Number> before(const Quaternion<Number>& q, const Overlaps<Number>& v) {
  Overlaps<Number> t = {(q.y * v.z) - (q.z * v.y), (q.z * v.x) - (q.x * v.z), (q.x * v.y) - (q.y * v.x)};
  t = {t.x + t.x, t.y + t.y, t.z + t.z};
  return {v.x - (q.w * t.x) + (q.y * t.z) - (q.z * t.y), v.y - (q.w * t.y) + (q.z * t.x) - (q.x * t.z),
          v.z - (q.w * t.z) + (q.x * t.y) - (q.y * t.x)};
}

}  // namespace ketwarp::detail
