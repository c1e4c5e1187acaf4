// Between the bits under a mask and the same bits next to each other, on the host and on a GPU.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

KW_INLINE u64 extract_bits(u64 bits, u64 mask) {
  u64 packed = 0;
  for (u64 place = 1; mask != 0; mask &= mask - 1, place *= 2)
    packed |= (bits & mask & ~(mask - 1)) != 0 ? place : 0;
  return packed;
}

KW_INLINE u64 deposit_bits(u64 packed, u64 mask) {
  u64 bits = 0;
  for (; packed != 0; packed >>= 1, mask &= mask - 1) bits |= (packed & 1) * (mask & ~(mask - 1));
  return bits;
}

}  // namespace ketwarp::detail
