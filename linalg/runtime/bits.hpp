// Sets of qubits, or of the bits of an index, as masks.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace ketwarp::detail {

[[nodiscard]] constexpr std::uint64_t bit(int position) { return std::uint64_t{1} << position; }
[[nodiscard]] constexpr std::uint64_t bits_below(int count) {
  return count >= 64 ? ~std::uint64_t{0} : bit(count) - 1;
}
[[nodiscard]] constexpr std::uint64_t lowest_bit(std::uint64_t mask) { return mask & ~(mask - 1); }

// Ascending.
[[nodiscard]] inline std::vector<int> positions_in(std::uint64_t mask) {
  std::vector<int> positions;
  for (; mask != 0; mask &= mask - 1) positions.push_back(std::countr_zero(mask));
  return positions;
}

}  // namespace ketwarp::detail
