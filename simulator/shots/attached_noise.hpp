// A noise model's channels, and those of the circuit itself, as steps of a shot.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "circuits/noise/noise_rules.hpp"
#include "circuits/passes/idle_qubits.hpp"
#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {

class AttachedNoise {
 public:
  AttachedNoise(const NoiseModel& model, const CircuitTree& tree, const ActiveQubits& active);

  [[nodiscard]] const NoiseRules& rules() const { return rules_; }
  // Calls `add` with each channel that follows.
  void follow(const FinishedCall& call, const std::function<void(ShotStep)>& add);
  [[nodiscard]] ShotStep step_of(const ChannelCall& call);

 private:
  [[nodiscard]] ShotStep step_on(std::shared_ptr<const Unravelling> channel,
                                 std::span<const int> qubits) const;

  const ActiveQubits& active_;
  NoiseRules rules_;
  std::vector<std::shared_ptr<const Unravelling>> of_model_;
  std::map<const Matrix*, std::shared_ptr<const Unravelling>> of_circuit_;  // by their place in the tree
};

}  // namespace ketwarp::detail
