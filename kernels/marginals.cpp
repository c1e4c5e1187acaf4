#include "kernels/marginals.hpp"

#include <algorithm>
#include <bit>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {

std::vector<Fold> plan_folds(int qubits, u64 kept) {
  // So many sums fill a GPU. Fewer terms would cost memory, and more would cost accuracy.
  constexpr int kEnoughSumBits = 20;
  constexpr int kFewestTermBits = 6;
  constexpr int kMostTermBits = 10;
  std::vector<Fold> folds;
  u64 left = bits_below(qubits);
  do {
    const std::vector<int> positions = positions_in(left);
    const int bits = std::popcount(left);
    u64 spare = 0;  // the bits that are still to be summed, in the index of what is left
    for (int place = 0; place < bits; ++place) spare |= has_bit(kept, positions[place]) ? 0 : bit(place);
    const int count =
        std::min(std::clamp(bits - kEnoughSumBits, kFewestTermBits, kMostTermBits), std::popcount(spare));
    u64 summed = 0;
    while (std::popcount(summed) < count) {
      const u64 above_run = spare & ~summed & ~bits_below(kFoldRunBits);
      summed |= above_run != 0 ? lowest_bit(above_run) : std::bit_floor(spare & ~summed);
    }
    for (const int place : positions_in(summed)) left ^= bit(positions[place]);
    folds.push_back({summed, u32{1} << count, bit(bits - count)});
  } while ((left & ~kept) != 0);
  return folds;
}

}  // namespace ketwarp::detail
