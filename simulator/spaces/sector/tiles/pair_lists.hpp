// The pairs of slots that a gate turns in a tile. Tiles and gates that look alike share one list.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <unordered_map>
#include <vector>

#include "simulator/spaces/sector/tiles/schedule.hpp"

namespace ketwarp::detail {

// Ascending: the strings of `bits` bits that have `ones` ones. There must be few enough to list.
[[nodiscard]] std::vector<u64> list_strings(int bits, int ones);

// The free bits of one kind in a tile, and the ones on them in each block.
struct FreeBits {
  int bits = 0;
  std::array<int, 2> ones = {0, -1};

  [[nodiscard]] u32 strings(int block) const { return static_cast<u32>(binomial(bits, ones[block])); }
  auto operator<=>(const FreeBits&) const = default;
};

struct TileGeometry {
  FreeBits rows;
  FreeBits columns;

  auto operator<=>(const TileGeometry&) const = default;
};

// A gate on the free bits of one kind.
struct FreeMasks {
  u64 flips = 0;
  u64 mask = 0;
  u64 value = 0;
  u64 signs = 0;

  auto operator<=>(const FreeMasks&) const = default;
};

struct LocalGate {
  FreeMasks rows;
  FreeMasks columns;
  int from_block = 0;
  int to_block = 0;

  LocalGate(const StringGate& gate, const TileBits& bits);
  auto operator<=>(const LocalGate&) const = default;
};

class PairLists {
 public:
  explicit PairLists(u32 banks) : banks_(banks) {}

  // Numbers for range_of().
  [[nodiscard]] u32 number_of(const TileGeometry& geometry);
  [[nodiscard]] u32 number_of(const LocalGate& gate);
  [[nodiscard]] PairRange range_of(u32 geometry, u32 gate);
  [[nodiscard]] std::vector<SlotPair>& pairs() { return pairs_; }

 private:
  void append(const TileGeometry& geometry, const LocalGate& gate);

  u32 banks_;
  std::map<TileGeometry, u32> geometry_numbers_;
  std::map<LocalGate, u32> gate_numbers_;
  std::vector<TileGeometry> geometries_;
  std::vector<LocalGate> gates_;
  std::unordered_map<u64, PairRange> ranges_;
  std::vector<SlotPair> pairs_;
};

}  // namespace ketwarp::detail
