// The CPU kernels that use SIMD, each chosen at run time for the processor at hand.
#pragma once

#include <cstddef>

#include "kernels/pauli_table.hpp"
#include "kernels/program.hpp"

namespace ketwarp::detail {

// A vector holds one amplitude from each of several tiles, so no operation crosses lanes.
inline constexpr std::size_t kMaxTileLanes = 8;

// Reals of scratch memory that run_tiles needs, aligned to 64 bytes.
constexpr std::size_t tile_scratch_size(int tile_bits) { return (2 * kMaxTileLanes) << tile_bits; }

template <class Real>
struct TileJob {
  const Pass* pass;
  PassBuffers<Real> buffers;  // of one member of the batch
  u64 tiles;
  u64 first_tile;  // a multiple of tile_lanes()
  Real* scratch;
};

// How many tiles one call of run_tiles takes.
[[nodiscard]] std::size_t tile_lanes(std::size_t real_bytes);
void run_tiles(const TileJob<double>& job);
void run_tiles(const TileJob<float>& job);

inline constexpr int kPauliChunkBits = 9;

template <class Real>
struct PauliChunk {
  const PauliTable* table;
  const Complex<Real>* psi;
  Complex<Real>* product;  // all of H psi
  ProductUse use;
  double weight;
  u64 first;  // of 2^kPauliChunkBits amplitudes
};

// The chunk's part of <psi|H|psi>.
[[nodiscard]] double measure_chunk(const PauliChunk<double>& chunk);
[[nodiscard]] double measure_chunk(const PauliChunk<float>& chunk);

}  // namespace ketwarp::detail
