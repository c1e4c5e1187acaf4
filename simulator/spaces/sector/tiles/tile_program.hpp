// The tables of a sector's passes. Planning is a pure function of the gates, the sector and a tile shape.
#pragma once

#include <span>
#include <vector>

#include "simulator/spaces/sector/tiles/schedule.hpp"

namespace ketwarp::detail {

struct TileProgram {
  std::vector<SectorPass> passes;
  std::vector<u32>
      order;  // For each of its gates, which of the circuit's that is. It lacks those that touch nothing.
  std::vector<TileGate> gates;
  std::vector<TileClass> classes;
  std::vector<PairRange> ranges;
  std::vector<SlotPair> pairs;
  std::vector<u64> strings;

  [[nodiscard]] u64 bytes() const;
};

// It reads only the sizes of `basis`.
[[nodiscard]] TileProgram plan_tiles(std::span<const StringGate> gates, const SectorBasis& basis,
                                     SectorTileShape shape);

}  // namespace ketwarp::detail
