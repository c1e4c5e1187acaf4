// The CPU kernels that use SIMD, each chosen at run time for the processor at hand.
#pragma once

#include <cstddef>

#include "kernels/pauli_table.hpp"
#include "kernels/program.hpp"

// Vectors of unknown size cannot be members of a struct. SSSE3 would only lengthen the build.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

#define KW_UNROLL_ALL _Pragma("GCC unroll 16")

namespace ketwarp::detail {

// A vector holds one amplitude from each of several tiles, so no operation crosses lanes.
inline constexpr std::size_t kMaxTileLanes = 8;

// Eight amplitudes fill half of AVX-512's registers, and four that lie together fill a vector.
inline constexpr int kCpuRegisterBits = 3;
inline constexpr int kCpuLowBits = 2;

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

// Between the state and the scratch memory, each of whose slots holds a vector of real parts and then one of
// imaginary parts. With fewer tiles than lanes, the spare lanes repeat a tile and are never stored.
enum class Transfer : u8 { load, store };
void transfer_tiles(const TileJob<double>& job, Transfer direction);
void transfer_tiles(const TileJob<float>& job, Transfer direction);

inline constexpr int kPauliChunkBits = 9;

template <class Real>
struct PauliChunk {
  const PauliTable* table;
  const SignedTerm* terms;  // in place of the table's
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
