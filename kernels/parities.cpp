#include "kernels/parities.hpp"

#include <algorithm>
#include <bit>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {

ParityPlan plan_parities(int qubits, std::size_t masks) {
  constexpr u64 kMostParts = 2048;
  // The parts' sums stay small beside the state.
  const u64 most_sums = std::min(bit(qubits) / 8, bit(22));
  const int tile_bits = std::min(qubits, kMostParityTileBits);
  const u64 tiles = bit(qubits - tile_bits);
  const u64 parts =
      std::bit_floor(std::clamp<u64>(most_sums / std::max<u64>(masks, 1), 1, std::min(tiles, kMostParts)));
  return {.masks = masks, .tile_bits = tile_bits, .parts = parts, .tiles_in_part = tiles / parts};
}

}  // namespace ketwarp::detail
