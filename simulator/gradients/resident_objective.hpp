#pragma once

#include <functional>
#include <memory>
#include <span>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

#include "simulator/running/runner.hpp"

namespace ketwarp::detail {

// An objective on the tiled path. Each member of the batch has psi, and for a gradient H psi directly after
// it. The way back treats the two as one state with a further qubit.
class ResidentObjective {
 public:
  ResidentObjective(const Site& site, const LoweredCircuit& circuit, const PauliSum& observable,
                    const ObjectiveUse& use, u32 batch = 1);
  ResidentObjective(const ResidentObjective&) = delete;
  ResidentObjective& operator=(const ResidentObjective&) = delete;

  // Sets parameters before an evaluation, and reads gradients after it.
  [[nodiscard]] Runner& runner() { return runner_; }

  // The value for each member.
  std::span<const double> evaluate(bool with_gradient);

 private:
  void queue(bool with_gradient);
  void record();

  ObjectiveUse use_;
  Runner runner_;
  Array vectors_;
  std::unique_ptr<LoadedObservable> observable_;
  std::function<void()> replay_value_;  // empty unless recorded
  std::function<void()> replay_gradient_;
};

}  // namespace ketwarp::detail
