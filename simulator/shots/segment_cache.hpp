// Runs constant segments, and keeps their plans for the next branch or round that has the same one.
#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

class SegmentCache {
 public:
  SegmentCache(Placement placement, int qubits, bool global_phase = false);

  // Queues the work. The state is in natural order before and after.
  void run(Segment segment, const Amplitudes& state);

  [[nodiscard]] std::size_t plans_made() const { return plans_made_; }

 private:
  CircuitRunner& runner_for(Segment segment);

  bool global_phase_;
  SharedSpace space_;
  std::unordered_map<std::string, std::unique_ptr<CircuitRunner>> runners_;  // by the bytes of their segments
  std::size_t key_bytes_ = 0;
  std::size_t plans_made_ = 0;
};

}  // namespace ketwarp::detail
