#include "simulator/planner/legs.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/planner/backlog.hpp"
#include "simulator/planner/bits.hpp"
#include "simulator/planner/schedule.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kLegWindow = 8192;

// A traded bit this high leaves runs of amplitudes that are long enough to be sent as they lie.
constexpr int kLongRunBits = 18;

int wire_at(const Layout& places, int position) { return std::countr_zero(places.to_basis(bit(position))); }

// The `count` wires of `pool` that have the highest places.
u64 highest_wires(const Layout& places, u64 pool, int count) {
  u64 positions = places.to_stored(pool);
  while (std::popcount(positions) > count) positions &= positions - 1;
  return places.to_basis(positions);
}

}  // namespace

std::vector<Leg> split_into_legs(std::span<const WireOperation> operations, const LegRules& rules) {
  Backlog backlog(needs_of(operations), kLegWindow);
  const WireSearch search{
      .pool = bits_below(rules.wires), .size = rules.local_bits, .steps = rules.steps_per_leg};
  std::vector<Leg> legs;
  do {
    const bool is_bound = legs.empty() && !rules.any_entry;
    Leg& leg = legs.emplace_back();
    for (const Need& need :
         backlog.take(is_bound ? bits_below(rules.local_bits) : choose_wires(backlog, search))) {
      leg.mixes |= need.mixes;
      leg.operations.push_back(need.operation);
    }
  } while (!backlog.empty());
  return legs;
}

Layout with_local(Layout places, u64 wires, int local_bits) {
  const u64 local = low_wires(places, local_bits);
  const u64 arriving = wires & ~local;
  trade_places(places, arriving, highest_wires(places, local & ~wires, std::popcount(arriving)));
  return places;
}

std::vector<ScheduledExchange> schedule_exchanges(Layout places, const Layout& target, int local_bits) {
  std::vector<ScheduledExchange> exchanges;
  while (true) {
    const u64 local = low_wires(places, local_bits);
    std::vector<std::pair<int, int>> pairs;  // of wires: the one that leaves, and the one that arrives
    u64 leaving = 0;
    for (int position = local_bits; position < places.qubits; ++position) {
      int wanted = wire_at(target, position);
      if (wanted == wire_at(places, position)) continue;
      if (!has_bit(local, wanted))
        wanted = std::countr_zero(highest_wires(places, local & low_wires(target, local_bits) & ~leaving, 1));
      leaving |= bit(wanted);
      pairs.emplace_back(wanted, wire_at(places, position));
    }
    if (pairs.empty()) return exchanges;

    const u64 too_low =
        leaving & low_wires(places, std::min(kLongRunBits, local_bits - std::popcount(leaving)));
    trade_places(places, too_low, highest_wires(places, local & ~leaving, std::popcount(too_low)));
    ScheduledExchange& exchange = exchanges.emplace_back(ScheduledExchange{.before = places});
    for (const auto& [leaves, arrives] : pairs) {
      exchange.trades.push_back({places.position[leaves], places.position[arrives] - local_bits});
      std::swap(places.position[leaves], places.position[arrives]);
    }
    exchange.after = places;
  }
}

}  // namespace ketwarp::detail
