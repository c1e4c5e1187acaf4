// Cuts the operations on a spread state into legs, which need no communication, and finds the exchanges
// between them. None of this depends on the rank, so all ranks agree on it.
#pragma once

#include <span>
#include <vector>

#include "simulator/planner/exchange.hpp"
#include "simulator/planner/operations.hpp"

namespace ketwarp::detail {

struct Leg {
  u64 mixes = 0;  // the wires that must be local
  std::vector<u32> operations;
};

struct LegRules {
  int wires = 0;
  int local_bits = 0;      // no operation mixes more
  bool any_entry = false;  // otherwise the first leg makes do with the lowest wires
  u64 steps_per_leg = 0;
};

// At least one.
[[nodiscard]] std::vector<Leg> split_into_legs(std::span<const WireOperation> operations,
                                               const LegRules& rules);

// `places`, with `wires` brought in from the rank bits in return for the highest others.
[[nodiscard]] Layout with_local(Layout places, u64 wires, int local_bits);

struct ScheduledExchange {
  Layout before;  // differs from the places so far only in local bits
  std::vector<Trade> trades;
  Layout after;
};

// Gives each rank bit the wire that it has in `target`. That takes a second exchange only if a wire goes
// from one rank bit to another. There must be as many local bits as rank bits.
[[nodiscard]] std::vector<ScheduledExchange> schedule_exchanges(Layout places, const Layout& target,
                                                                int local_bits);

}  // namespace ketwarp::detail
