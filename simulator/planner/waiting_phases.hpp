#pragma once

#include <complex>
#include <map>
#include <tuple>
#include <vector>

#include "simulator/planner/pass_writer.hpp"
#include "simulator/planner/table_writer.hpp"

namespace ketwarp::detail {

// Diagonal operations commute, so they wait until one of their wires is mixed. Then all that touch the same
// amplitudes of a thread cost one multiplication of those amplitudes.
class WaitingPhases {
 public:
  explicit WaitingPhases(TableWriter& table) : table_(table) {}

  void add(Controls controls, u64 parity, const Turn& turn);

  [[nodiscard]] bool touch(u64 wires) const { return (wires_ & wires) != 0; }
  // Applies, in the writer's present stage, those that touch `wires`.
  void flush(u64 wires, PassWriter& writer);
  void flush_all(PassWriter& writer);

 private:
  using Condition = std::tuple<u64, u64, u64>;  // ones, zeros, parity
  struct Phase {
    std::complex<double> constant = 1;
    std::vector<u32> turns;
  };

  void flush_if(bool all, u64 wires, PassWriter& writer);

  TableWriter& table_;
  std::map<Condition, Phase> phases_;
  u64 wires_ = 0;
};

}  // namespace ketwarp::detail
