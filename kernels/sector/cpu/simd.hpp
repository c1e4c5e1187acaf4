// The pieces of work that one thread does on a sector, with the instruction set of the processor at hand.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/cpu/simd.hpp"
#include "kernels/sector/sector_kernels.hpp"

namespace ketwarp::detail {

// All of these compute in double precision. Their scratch memory is aligned to 64 bytes.

// A piece is up to kMaxTileLanes tiles of one class, which lie across the lanes of vectors.
[[nodiscard]] constexpr u64 tile_pieces(const TileClass& kind) {
  return (kind.tiles + kMaxTileLanes - 1) / kMaxTileLanes;
}
// In doubles.
[[nodiscard]] constexpr std::size_t tile_piece_scratch(const SectorPass& pass) {
  constexpr std::size_t kForSlot = 6;  // two complex amplitudes, and the ranks of a row and a column
  return kMaxTileLanes * kForSlot * (pass.most_slots + 1);
}
// Adds to `overlaps` on the way back.
void run_tile_piece(const TilePassJob& job, u32 member, const TileClass& kind, u64 piece, double* scratch,
                    std::span<double> overlaps);

inline constexpr u64 kPauliPiece = 1024;
// Up to kPauliPiece amplitudes of one row.
void multiply_pauli_piece(const PauliProductJob& job, u32 member, u64 row, u64 first_column);

// Integral products work on so many reals of each string at a time.
inline constexpr u64 kPanel = 32;
// Outputs that one turn of the innermost product makes.
inline constexpr u64 kOutputsAtOnce = 6;
[[nodiscard]] constexpr std::size_t opposite_spin_scratch(const IntegralProductJob& job) {
  return (kPanel * (job.opposite.products.length + job.opposite.outputs + kOutputsAtOnce)) +
         (2 * job.columns);
}
// Overwrites that row of the product.
void multiply_opposite_spins(const IntegralProductJob& job, u32 member, u64 row, double* scratch);
[[nodiscard]] constexpr std::size_t same_spin_scratch(u64 strings) { return 2 * kPanel * strings; }
// Adds to kPanel reals of every row or, with `in_columns`, to all of as many rows.
void multiply_same_spin(const IntegralProductJob& job, bool in_columns, u32 member, u64 panel,
                        double* scratch);

// Of the reals from `first` to `end`.
[[nodiscard]] double overlap_piece(const OverlapsJob& job, u32 member, u64 first, u64 end);
void combine_piece(const CombineJob& job, u64 first, u64 end);

}  // namespace ketwarp::detail
