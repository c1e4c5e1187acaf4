#pragma once

#include <bit>
#include <vector>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

constexpr u64 bit(int position) { return u64{1} << position; }
constexpr u64 bits_below(int count) { return bit(count) - 1; }
constexpr u64 lowest_bit(u64 mask) { return mask & ~(mask - 1); }

// Ascending.
inline std::vector<int> positions_in(u64 mask) {
  std::vector<int> positions;
  for (; mask != 0; mask &= mask - 1) positions.push_back(std::countr_zero(mask));
  return positions;
}

// Adds the lowest bits of `pool` to `set` until it has `size`, or the pool is used up.
constexpr u64 fill_up(u64 set, u64 pool, int size) {
  while (std::popcount(set) < size && (pool & ~set) != 0) set |= lowest_bit(pool & ~set);
  return set;
}

}  // namespace ketwarp::detail
