#pragma once

#include <bit>

#include "kernels/body/arithmetic.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {

// Adds the lowest bits of `pool` to `set` until it has `size`, or the pool is used up.
constexpr u64 fill_up(u64 set, u64 pool, int size) {
  while (std::popcount(set) < size && (pool & ~set) != 0) set |= lowest_bit(pool & ~set);
  return set;
}

}  // namespace ketwarp::detail
