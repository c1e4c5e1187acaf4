// A noise model's channels, and those of the circuit itself, in the form that a shot draws from.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "circuits/noise/noise_rules.hpp"
#include "simulator/lowering/unravelling.hpp"

namespace ketwarp::detail {

class AttachedNoise {
 public:
  using SharedChannel = std::shared_ptr<const Unravelling>;

  AttachedNoise(const NoiseModel& model, const CircuitTree& tree);

  [[nodiscard]] NoiseRules& rules() { return rules_; }
  // Calls `add` with each channel that follows, and its qubits.
  void follow(const FinishedCall& call,
              const std::function<void(const SharedChannel&, std::span<const int>)>& add);
  [[nodiscard]] const SharedChannel& channel_of(const ChannelCall& call);

 private:
  NoiseRules rules_;
  std::vector<SharedChannel> of_model_;
  std::map<const Matrix*, SharedChannel> of_circuit_;  // by their place in the tree
};

}  // namespace ketwarp::detail
