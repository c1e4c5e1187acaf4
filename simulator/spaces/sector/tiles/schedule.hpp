// Cuts a sector's gates into passes, and picks the bits of each pass's tiles.
#pragma once

#include <span>
#include <vector>

#include "kernels/sector/tile_pass.hpp"
#include "simulator/spaces/sector/sector.hpp"

namespace ketwarp::detail {

// The masks of a SectorGate, on the sector's strings.
struct StringGate {
  StringPair flips;
  StringPair mask;
  StringPair value;
  StringPair signs;
};

struct TileBits {
  StringPair inner;
  StringPair pinned = {};   // Inner bits that every gate flips...
  StringPair pattern = {};  // ...between this and its opposite.

  [[nodiscard]] StringPair free() const { return inner & ~pinned; }
  [[nodiscard]] int blocks() const { return pinned.is_empty() ? 1 : 2; }
  [[nodiscard]] StringPair ones_of(int block) const { return block == 0 ? pattern : pattern ^ pinned; }
  bool operator==(const TileBits&) const = default;
};

// How many ones a tile may have on its inner bits of one kind.
struct OnesInside {
  int fewest = 0;
  int most = 0;

  OnesInside(const Strings& strings, u64 inner);
};

struct TiledGates {
  TileBits bits;
  std::vector<u32> gates;  // in the order to run
};

[[nodiscard]] std::vector<TiledGates> schedule_passes(std::span<const StringGate> gates,
                                                      const SectorBasis& basis, const SectorTileShape& shape);

}  // namespace ketwarp::detail
