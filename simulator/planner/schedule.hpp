// Decides which operations run in which pass and stage, and where the wires lie between passes.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "kernels/layout.hpp"
#include "kernels/program.hpp"
#include "simulator/planner/backlog.hpp"
#include "simulator/planner/operations.hpp"

namespace ketwarp::detail {

struct ScheduledStage {
  u64 registers = 0;  // wires; none if the stage is a wide matrix
  std::vector<u32> operations;
  // Come after the operations. A flip with one control, both in the tile, only renames the tile's slots.
  std::vector<u32> free_flips;
};

struct ScheduledPass {
  u64 tile = 0;  // wires
  std::vector<ScheduledStage> stages;
  Layout before;  // the index bit of each wire
  Layout after;
  u64 zeros = 0;  // wires outside the tile; the pass leaves out the tiles in which one of them is 1
};

struct ScheduleRules {
  TileShape shape;
  u64 pinned = 0;  // the wire, if any, that stays in the top index bit and in registers throughout
  u64 steps_per_pass = 0;
  // In a long circuit, a pass may search only for as many steps as the operations of the one before earned.
  u64 steps_per_operation = 0;
};

[[nodiscard]] inline bool is_wide(const WireOperation& operation) {
  return std::popcount(operation.mixes) > 2;
}

// The wires in the lowest `count` index bits.
[[nodiscard]] u64 low_wires(const Layout& places, int count);
// Gives the wires `these` the places of as many `those`, and the other way round.
void trade_places(Layout& places, u64 these, u64 those);

[[nodiscard]] std::vector<Need> needs_of(std::span<const WireOperation> operations);

// At least one pass. `operations` has no sweep. With `any_entry`, as for |0...0>, the first pass may assume
// other places than those given.
[[nodiscard]] std::vector<ScheduledPass> schedule(std::span<const WireOperation> operations,
                                                  const Layout& places, bool any_entry,
                                                  const ScheduleRules& rules);

// Passes with no operations that move each wire from its place to its target, in place.
[[nodiscard]] std::vector<ScheduledPass> schedule_reordering(Layout places, const Layout& target,
                                                             TileShape shape);

}  // namespace ketwarp::detail
