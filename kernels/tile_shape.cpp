#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/body/thread.hpp"

namespace ketwarp::detail {

// A SIMD lane holds a tile, so four tiles are wanted even of a small state; 2^11 vectors fit L2.
TileShape cpu_tile_shape(int qubits) {
  const int tile_bits = std::clamp(qubits - 2, kMinStoredQubits, 11);
  return {.tile_bits = tile_bits, .register_bits = tile_bits > kMinStoredQubits ? 4 : 3, .low_bits = 2};
}

TileShape gpu_tile_shape(int qubits, DType dtype, std::size_t shared_bytes_per_block) {
  // A small state is bound by latency: many blocks, and little work in each thread.
  constexpr int kLargestSmallState = 17;
  if (qubits <= kLargestSmallState)
    return {.tile_bits = std::min(qubits, 10), .register_bits = 3, .low_bits = 1};

  const bool single = dtype == DType::complex64;
  const PassHeader fullest{
      .thread_bits = kMaxThreadBits, .scalar_count = kMaxInstructions, .overlap_count = kMaxOverlaps};
  const std::size_t needed = single ? shared_bytes<float>(fullest, 4) : shared_bytes<double>(fullest, 4);
  constexpr int kSmallestForLargeTiles = 20;  // gives each multiprocessor two
  const bool large = qubits >= kSmallestForLargeTiles && needed <= shared_bytes_per_block;
  return {.tile_bits = large ? 12 : 11, .register_bits = 4, .low_bits = single ? 4 : 3};
}

}  // namespace ketwarp::detail
