// What the threads of a warp do together.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = ~0U;

// Lanes 8 k to 8 k + 7 get the sum of values[k] over the warp. That takes 6 shuffles, where four sums
// take 20.
__device__ inline double sum_four(const double (&values)[4]) {
  const bool is_upper = (threadIdx.x & 16) != 0;
  const bool is_odd = (threadIdx.x & 8) != 0;
  const double first =
      (is_upper ? values[2] : values[0]) + __shfl_xor_sync(kAllLanes, is_upper ? values[0] : values[2], 16);
  const double second =
      (is_upper ? values[3] : values[1]) + __shfl_xor_sync(kAllLanes, is_upper ? values[1] : values[3], 16);
  double sum = (is_odd ? second : first) + __shfl_xor_sync(kAllLanes, is_odd ? first : second, 8);
  for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_xor_sync(kAllLanes, sum, distance);
  return sum;
}

// d += a b, for two 8 x 4 matrices a and one 4 x 8 matrix b. With g = lane / 4 and t = lane % 4, a lane holds
// a[i] at (g, t), b at (t, g), and d[i][j] at (g, 2 t + j).
__device__ inline void multiply_fragments(double (&d)[2][2], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(d[0][0]), "+d"(d[0][1]), "+d"(d[1][0]), "+d"(d[1][1])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
  for (int i = 0; i < 2; ++i) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(d[i][0]), "+d"(d[i][1])
                 : "d"(a[i]), "d"(b));
  }
#else
  const int lane = static_cast<int>(threadIdx.x % kWarp);
  KW_NO_UNROLL
  for (int k = 0; k < 4; ++k) {
    const double left[2] = {__shfl_sync(kAllLanes, a[0], (lane & ~3) + k),
                            __shfl_sync(kAllLanes, a[1], (lane & ~3) + k)};
    for (int j = 0; j < 2; ++j) {
      const double right = __shfl_sync(kAllLanes, b, (8 * (lane % 4)) + (4 * j) + k);
      for (int i = 0; i < 2; ++i) d[i][j] = fused(left[i], right, d[i][j]);
    }
  }
#endif
}

}  // namespace ketwarp::detail
