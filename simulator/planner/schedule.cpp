#include "simulator/planner/schedule.hpp"

#include <algorithm>
#include <utility>

#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kTileWindow = 2048;
constexpr std::size_t kStageWindow = 256;

// No set of registers holds this wire, so an operation that mixes it waits until it is at the front.
constexpr u64 kNoRegister = bit(63);

// Exchanges places so that the wires `wanted` are the low ones.
void move_to_low_bits(Layout& places, u64 wanted) {
  const u64 low = low_wires(places, std::popcount(wanted));
  trade_places(places, low & ~wanted, wanted & ~low);
}

class Scheduler {
 public:
  Scheduler(std::span<const WireOperation> operations, const ScheduleRules& rules)
      : operations_(operations), rules_(rules), pinned_count_(std::popcount(rules.pinned)) {}

  std::vector<ScheduledPass> run(Layout places, bool any_entry) {
    const int low_bits = rules_.shape.low_bits;
    std::vector<Tile> tiles = choose_tiles(places, any_entry);
    if (any_entry) move_to_low_bits(places, fill_up(0, tiles.front().wires, low_bits));

    std::vector<ScheduledPass> passes;
    for (std::size_t t = 0; t < tiles.size(); ++t) {
      ScheduledPass pass{.tile = tiles[t].wires | rules_.pinned, .before = places};
      const u64 low = low_wires(places, low_bits);
      pass.stages = choose_stages(std::move(tiles[t].needs), tiles[t].wires, low);

      // The store leaves wires of the next tile in the low bits. They must be thread bits by then, so
      // taking them from the last stage's registers would cost one more stage.
      const u64 shared = tiles[t].wires & (t + 1 < tiles.size() ? tiles[t + 1].wires : ~u64{0});
      const ScheduledStage& last = pass.stages.back();
      const u64 free = last.free_flips.empty() ? shared & ~last.registers : shared;
      move_to_low_bits(places, fill_up(fill_up(low & free, free, low_bits), shared, low_bits));
      pass.after = places;
      passes.push_back(std::move(pass));
    }
    return passes;
  }

 private:
  struct Tile {
    u64 wires = 0;
    std::vector<Need> needs;
  };

  [[nodiscard]] u64 steps_earned_by(std::size_t operations) const {
    return std::min(rules_.steps_per_pass, rules_.steps_per_operation * std::max<u64>(operations, 1));
  }

  [[nodiscard]] std::vector<Tile> choose_tiles(const Layout& places, bool any_entry) const {
    Backlog backlog(needs_of(operations_), kTileWindow);
    WireSearch search{.pool = bits_below(places.qubits) & ~rules_.pinned,
                      .size = rules_.shape.tile_bits - pinned_count_,
                      .shared = rules_.shape.low_bits,
                      .steps = steps_earned_by(std::min(operations_.size(), kTileWindow))};
    search.previous = any_entry ? search.pool : low_wires(places, search.shared);
    std::vector<Tile> tiles;
    do {
      search.previous = choose_wires(backlog, search);
      tiles.push_back({search.previous, backlog.take(search.previous)});
      search.steps = steps_earned_by(tiles.back().needs.size());
    } while (!backlog.empty());
    return tiles;
  }

  [[nodiscard]] std::vector<ScheduledStage> choose_stages(std::vector<Need> needs, u64 tile, u64 low) const {
    for (Need& need : needs) {
      const WireOperation& operation = operations_[need.operation];
      need.mixes |= is_wide(operation) ? kNoRegister : 0;
      need.is_free = operation.kind == WireOperation::Kind::flip && operation.controls.zeros == 0 &&
                     std::has_single_bit(operation.controls.ones) && (operation.controls.ones & tile) != 0;
    }
    const u64 steps = steps_earned_by(needs.size());
    Backlog backlog(std::move(needs), kStageWindow);
    // An exchange between stages takes about a twentieth of a pass. The first stage loads the low wires by
    // neighbouring threads.
    constexpr u64 kStagesWorthAPass = 20;
    WireSearch search{.pool = tile & ~low,
                      .size = rules_.shape.register_bits - pinned_count_,
                      .steps = steps / kStagesWorthAPass};
    std::vector<ScheduledStage> stages;
    do {
      if (!stages.empty() && (backlog.window().front().mixes & kNoRegister) != 0) {
        stages.push_back({.operations = {backlog.take_front().operation}});
        continue;
      }
      const u64 registers = choose_wires(backlog, search);
      stages.push_back({.registers = registers | rules_.pinned});
      for (const Need& need : backlog.take(registers)) stages.back().operations.push_back(need.operation);
      for (const Need& need : backlog.take_free(tile)) stages.back().free_flips.push_back(need.operation);
      search.pool = tile;
    } while (!backlog.empty());
    return stages;
  }

  std::span<const WireOperation> operations_;
  ScheduleRules rules_;
  int pinned_count_;
};

// Index bits for one reordering pass: the low ones, then wherever the wires in those belong, and so on.
u64 reordering_tile(const Layout& places, const Layout& target, TileShape shape) {
  u64 tile = bits_below(shape.low_bits);
  while (std::popcount(tile) < shape.tile_bits) {
    u64 destinations = 0;
    u64 misplaced = 0;
    for (int wire = 0; wire < places.qubits; ++wire) {
      if (has_bit(tile, places.position[wire])) destinations |= bit(target.position[wire]);
      if (places.position[wire] != target.position[wire]) misplaced |= bit(places.position[wire]);
    }
    const u64 next = (destinations & ~tile) != 0 ? destinations
                     : (misplaced & ~tile) != 0  ? misplaced
                                                 : ~tile;
    tile |= lowest_bit(next & ~tile);
  }
  return tile;
}

}  // namespace

u64 low_wires(const Layout& places, int count) { return places.to_basis(bits_below(count)); }

void trade_places(Layout& places, u64 these, u64 those) {
  for (; these != 0; these &= these - 1, those &= those - 1)
    std::swap(places.position[std::countr_zero(these)], places.position[std::countr_zero(those)]);
}

std::vector<Need> needs_of(std::span<const WireOperation> operations) {
  std::vector<Need> needs;
  needs.reserve(operations.size());
  for (const WireOperation& operation : operations)
    needs.push_back({operation.mixes, operation.reads(), static_cast<u32>(needs.size())});
  return needs;
}

std::vector<ScheduledPass> schedule(std::span<const WireOperation> operations, const Layout& places,
                                    bool any_entry, const ScheduleRules& rules) {
  return Scheduler(operations, rules).run(places, any_entry);
}

std::vector<ScheduledPass> schedule_reordering(Layout places, const Layout& target, TileShape shape) {
  std::vector<ScheduledPass> passes;
  while (places != target) {
    u64 vacant = reordering_tile(places, target, shape);
    ScheduledPass pass{.tile = places.to_basis(vacant), .before = places};
    const u64 arriving = pass.tile & target.to_basis(vacant);
    for (const int wire : positions_in(arriving)) places.position[wire] = target.position[wire];
    vacant &= ~target.to_stored(arriving);
    for (const int wire : positions_in(pass.tile & ~arriving)) {
      places.position[wire] = static_cast<u8>(std::countr_zero(vacant));
      vacant &= vacant - 1;
    }
    pass.after = places;
    passes.push_back(std::move(pass));
  }
  return passes;
}

}  // namespace ketwarp::detail
