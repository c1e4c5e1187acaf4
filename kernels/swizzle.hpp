// Where an amplitude lies in a GPU's shared memory, which serves slots at once if their lowest bits differ.
#pragma once

#include <array>
#include <cstdint>

namespace ketwarp::detail {

// An index has the XOR of its bits' slots. Each bit also changes the bank, by another pattern while they
// last, so that whichever bits are left for the threads, a few of them reach all banks.
[[nodiscard]] inline std::uint32_t slot_of_bit(int index, int bank_bits) {
  if (index < bank_bits) return 1U << index;
  constexpr std::array<std::uint32_t, 7> kThreeBits = {3, 5, 6, 7, 1, 2, 4};
  constexpr std::array<std::uint32_t, 8> kFourBits = {3, 5, 9, 14, 7, 11, 13, 15};
  return (1U << index) |
         (bank_bits == 3 ? kThreeBits[(index - 3) % kThreeBits.size()] : kFourBits.at(index - 4));
}

}  // namespace ketwarp::detail
