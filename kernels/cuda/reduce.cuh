// Sums in a fixed order, so that a result never depends on how blocks were scheduled.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

inline constexpr int kBlockBits = 8;
inline constexpr u32 kBlockSize = 1U << kBlockBits;

// Valid in thread 0 of a block of kBlockSize threads, all of which must call it, once.
__device__ inline double block_sum(double value) {
  using Reduce = cub::BlockReduce<double, kBlockSize>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Sum(value);
}

__device__ inline u64 thread_in_grid() { return (u64{blockIdx.x} * blockDim.x) + threadIdx.x; }
__device__ inline u64 threads_in_grid() { return u64{gridDim.x} * blockDim.x; }

// Blocks for a loop of `count` turns that strides by the grid.
inline u32 blocks_for(u64 count) {
  constexpr u64 kEnoughToFillAnyGpu = 1U << 13;
  return static_cast<u32>(std::min((count + kBlockSize - 1) / kBlockSize, kEnoughToFillAnyGpu));
}

}  // namespace ketwarp::detail
