#include "simulator/spaces/sector/tiles/tile_program.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "kernels/masked_bits.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/sector/tiles/pair_lists.hpp"

namespace ketwarp::detail {
namespace {

class ProgramWriter {
 public:
  ProgramWriter(std::span<const StringGate> gates, const SectorBasis& basis, u32 banks)
      : gates_(gates), basis_(basis), lists_(banks) {}

  [[nodiscard]] u64 pair_bytes() { return lists_.pairs().size() * sizeof(SlotPair); }

  void add(const TiledGates& scheduled) {
    const TileBits& bits = scheduled.bits;
    SectorPass pass = {
        .outer = StringPair{bits_below(basis_.rows.bits), bits_below(basis_.columns.bits)} & ~bits.inner,
        .first_gate = static_cast<u32>(program_.gates.size()),
        .gates = static_cast<u32>(scheduled.gates.size()),
        .first_class = static_cast<u32>(program_.classes.size())};
    std::vector<u32> local_gates;
    local_gates.reserve(scheduled.gates.size());
    for (const u32 gate : scheduled.gates)
      local_gates.push_back(lists_.number_of(LocalGate(gates_[gate], bits)));
    const OnesInside rows(basis_.rows, bits.inner.row);
    const OnesInside columns(basis_.columns, bits.inner.column);
    for (int in_row = rows.fewest; in_row <= rows.most; ++in_row) {
      for (int in_column = columns.fewest; in_column <= columns.most; ++in_column)
        add_class(pass, bits, in_row, in_column, local_gates);
    }
    const std::span classes = std::span(program_.classes).subspan(pass.first_class);
    if (classes.empty()) return;
    // The largest first, so that workers who take turns end together.
    std::ranges::stable_sort(classes, std::greater(), &TileClass::slots);
    for (TileClass& kind : classes) kind.first_tile = std::exchange(pass.tiles, pass.tiles + kind.tiles);
    pass.classes = static_cast<u32>(classes.size());
    pass.most_slots = classes.front().slots();
    program_.passes.push_back(pass);
    for (const u32 number : scheduled.gates) {
      const StringGate& gate = gates_[number];
      program_.order.push_back(number);
      program_.gates.push_back(
          {gate.mask & pass.outer, gate.value & pass.outer, gate.signs & pass.outer, gate.flips.is_empty()});
    }
  }

  TileProgram finish() {
    program_.pairs = std::move(lists_.pairs());
    return std::move(program_);
  }

 private:
  void add_class(SectorPass& pass, const TileBits& bits, int in_row, int in_column,
                 std::span<const u32> local_gates) {
    TileGeometry geometry = {{count_ones(bits.free().row)}, {count_ones(bits.free().column)}};
    for (int block = 0; block < bits.blocks(); ++block) {
      geometry.rows.ones[block] = in_row - count_ones(bits.ones_of(block).row);
      geometry.columns.ones[block] = in_column - count_ones(bits.ones_of(block).column);
    }
    TileClass kind = {.outer_row_ones = basis_.rows.ones - in_row,
                      .outer_column_ones = basis_.columns.ones - in_column,
                      .first_range = static_cast<u32>(program_.ranges.size())};
    const u32 number = lists_.number_of(geometry);
    u32 most_pairs = 0;
    for (const u32 gate : local_gates)
      most_pairs = std::max(most_pairs, program_.ranges.emplace_back(lists_.range_of(number, gate)).count);
    if (most_pairs == 0) return program_.ranges.resize(kind.first_range);

    pass.most_pairs = std::max(pass.most_pairs, most_pairs);
    kind.outer_columns = binomial(count_ones(pass.outer.column), kind.outer_column_ones);
    kind.tiles = binomial(count_ones(pass.outer.row), kind.outer_row_ones) * kind.outer_columns;
    for (int block = 0; block < bits.blocks(); ++block) {
      kind.blocks[block] = {bits.ones_of(block), geometry.rows.strings(block),
                            geometry.columns.strings(block),
                            strings_within(bits.free().row, geometry.rows.ones[block]),
                            strings_within(bits.free().column, geometry.columns.ones[block])};
    }
    program_.classes.push_back(kind);
  }

  u32 strings_within(u64 mask, int ones) {
    const auto [entry, is_new] =
        string_lists_.emplace(std::pair(mask, ones), static_cast<u32>(program_.strings.size()));
    if (is_new) {
      for (const u64 string : list_strings(count_ones(mask), ones))
        program_.strings.push_back(deposit_bits(string, mask));
    }
    return entry->second;
  }

  std::span<const StringGate> gates_;
  const SectorBasis& basis_;
  PairLists lists_;
  std::map<std::pair<u64, int>, u32> string_lists_;
  TileProgram program_;
};

}  // namespace

u64 TileProgram::bytes() const {
  return std::span(gates).size_bytes() + std::span(classes).size_bytes() + std::span(ranges).size_bytes() +
         std::span(pairs).size_bytes() + std::span(strings).size_bytes();
}

TileProgram plan_tiles(std::span<const StringGate> gates, const SectorBasis& basis, SectorTileShape shape) {
  // A long circuit of unlike gates would outgrow this. Smaller tiles have shorter lists, and fewer of them.
  constexpr u64 kMostPairBytes = u64{128} << 20;
  constexpr u32 kSmallestTile = 64;
  while (true) {
    ProgramWriter writer(gates, basis, shape.banks);
    const bool fits = std::ranges::all_of(schedule_passes(gates, basis, shape), [&](const TiledGates& pass) {
      poll_progress();
      writer.add(pass);
      return writer.pair_bytes() <= kMostPairBytes || shape.most_slots <= kSmallestTile;
    });
    if (fits) return writer.finish();
    shape.most_slots /= 4;
    shape.useful_slots = std::min(shape.useful_slots, shape.most_slots);
  }
}

}  // namespace ketwarp::detail
