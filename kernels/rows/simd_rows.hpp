// A row in each SIMD lane, with the instruction set that is chosen at run time.
#pragma once

#include "kernels/rows/row_job.hpp"

namespace ketwarp::detail {

// The widest vector, to which all memory is aligned.
inline constexpr u64 kRowVectorBytes = 64;

// The compiler's own vectors have operators, so the GPU's code serves unchanged.
template <class Scalar, u64 Bytes>
struct LaneTeam {
  using Real = Scalar;
  using Number [[gnu::vector_size(Bytes)]] = Scalar;
  static constexpr int kLanes = Bytes / sizeof(Scalar);
  static constexpr u32 rank = 0;
  static constexpr u32 size = 1;
  static constexpr u32 parts = 1;

  KW_ROW_INLINE static void sync() {}
  KW_ROW_INLINE static bool all(bool holds) { return holds; }
  KW_ROW_INLINE static void deposit(const Number& part, Number* sums) { *sums = part; }
  template <class Lanes>  // g++ would drop the vector's size from Overlaps<Number>
  KW_ROW_INLINE static void deposit(const Overlaps<Lanes>& part, Lanes* sums) {
    sums[0] = part.x;
    sums[1] = part.y;
    sums[2] = part.z;
  }
};

[[nodiscard]] u64 row_lanes(u64 real_bytes);
// Runs so many rows from `first_row` on, and says whether all numbers were finite.
[[nodiscard]] bool run_row_lanes(u64 real_bytes, const RowWork& work, u8* workspace, void* vectors,
                                 u64 first_row);

}  // namespace ketwarp::detail
