// Gradients of means over trajectories.
//
// The exact value is the sum of <psi|H|psi> over all ways through the channels, with psi not normalised. So
// the derivative of that term, over the chance <psi|psi> of drawing it, is an unbiased estimate. The chances
// add up to 1, so H may be lowered by any number that does not depend on the shot. The mean of the other
// shots keeps the variance small.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "simulator/shots/retracer.hpp"
#include "simulator/shots/trajectories.hpp"

namespace ketwarp::detail {

// One for the way forward, and two to go back.
inline constexpr int kStatesForTrajectoryGradient = 3;

class TrajectoryAdjoint {
 public:
  // As for Trajectories. The states must not be spread.
  TrajectoryAdjoint(const Options& options, const Demand& demand, std::span<const PauliSum> observables);

  // Adds the sum over the shots of a round to `derivatives`. `sharers` are as in ShotCourse.
  void add_round(const RetracedCircuit& circuit, std::span<const BranchValues> branches,
                 std::span<const RunningMean> means, Communicator* sharers, std::span<double> derivatives);

 private:
  void retrace(const RetracedCircuit& circuit, std::span<const Retracing> trajectories);

  std::size_t width_;
  std::vector<std::unique_ptr<Retracer>> retracers_;  // the first is the caller's
};

}  // namespace ketwarp::detail
