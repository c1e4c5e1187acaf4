#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/body/thread.hpp"
#include "kernels/cpu/simd.hpp"

namespace ketwarp::detail {

// A SIMD lane holds a tile, so even the smallest state has eight. Larger tiles save passes while eight of
// them fit L2, but a middling state needs several such groups for its threads.
TileShape cpu_tile_shape(int qubits) {
  constexpr int kSmallestForLargeTiles = 19;
  const int tile_bits = qubits >= kSmallestForLargeTiles ? 11 : std::min(qubits - 3, 10);
  return {.tile_bits = tile_bits, .register_bits = kCpuRegisterBits, .low_bits = kCpuLowBits};
}

TileShape gpu_tile_shape(int qubits, DType dtype, std::size_t shared_bytes_per_block) {
  // A small state is bound by latency: many blocks, and little work in each thread.
  constexpr int kLargestSmallState = 17;
  if (qubits <= kLargestSmallState)
    return {.tile_bits = std::min(qubits, 10), .register_bits = 3, .low_bits = 1};

  const bool single = dtype == DType::complex64;
  const PassHeader fullest{
      .thread_bits = kMaxThreadBits, .scalar_count = kMaxScalars, .overlap_count = kMaxOverlaps};
  const std::size_t needed = single ? shared_bytes<float>(fullest, 4) : shared_bytes<double>(fullest, 4);
  constexpr int kSmallestForLargeTiles = 20;  // gives each multiprocessor two
  const bool large = qubits >= kSmallestForLargeTiles && needed <= shared_bytes_per_block;
  return {.tile_bits = large ? 12 : 11, .register_bits = 4, .low_bits = single ? 4 : 3};
}

}  // namespace ketwarp::detail
