// Picks basis states by how many of some of their bits are set.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct BitCount {
  u64 mask = 0;
  u64 holes = 0;  // Of the mask's bits, those that count where they are 0.
  int count = 0;
  int compared = -1;  // The bits of the count that must agree: 1 for its parity alone.

  [[nodiscard]] KW_INLINE int in(u64 index) const {
#ifdef __CUDA_ARCH__
    return __popcll((index ^ holes) & mask);
#else
    return __builtin_popcountll((index ^ holes) & mask);
#endif
  }
};

// Room for the electrons, their spin, and the three parities of a point group.
struct SectorFilter {
  BitCount rules[5] = {};
  int size = 0;

  void add(const BitCount& rule) { rules[size++] = rule; }

  [[nodiscard]] KW_INLINE bool admits(u64 index) const {
    for (int k = 0; k < size; ++k) {
      if (((rules[k].in(index)-rules[k].count) & rules[k].compared) != 0) return false;
    }
    return true;
  }

  // The same filter on the lowest `bits` of an index whose other bits are `rest`.
  [[nodiscard]] SectorFilter below(int bits, u64 rest) const {
    SectorFilter local = *this;
    for (BitCount& rule : local.rules) {
      const u64 low = rule.mask & ((u64{1} << bits) - 1);
      rule.count -= BitCount{rule.mask ^ low, rule.holes}.in(rest << bits);
      rule.mask = low;
    }
    return local;
  }
};

}  // namespace ketwarp::detail
