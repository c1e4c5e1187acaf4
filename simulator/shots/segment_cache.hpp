// Runs constant segments, and keeps their plans for the next branch or round that has the same one.
#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulator/running/runner.hpp"

namespace ketwarp::detail {

class SegmentCache {
 public:
  SegmentCache(Site site, int qubits);

  // Queues the work. The state is in natural order before and after.
  void run(Segment segment, const Amplitudes& state);

  [[nodiscard]] std::size_t plans_made() const { return plans_made_; }

 private:
  Runner& runner_for(Segment segment);

  Site site_;
  int qubits_;
  std::unordered_map<std::string, Runner> runners_;  // by the bytes of their segments
  std::size_t key_bytes_ = 0;
  std::size_t plans_made_ = 0;
};

// One primitive at a time, with the reference's operations. The state is in the host's memory, in complex128.
void run_on_reference(const Segment& segment, const Amplitudes& state);

}  // namespace ketwarp::detail
