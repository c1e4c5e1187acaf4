// Expectation values under noise, for parameter shifts and optimisers.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <ketwarp/objective.hpp>

#include "simulator/gradients/estimator.hpp"
#include "simulator/lowering/lower.hpp"
#include "simulator/shots/steps.hpp"

namespace ketwarp::detail {

struct NoisyCircuit {
  LoweredCircuit lowered;
  std::vector<std::pair<std::size_t, ShotStep>> channels;  // each after so many primitives
  std::vector<std::string> warnings;
};

// For a circuit that is not dynamic.
[[nodiscard]] NoisyCircuit lower_with_noise(const Circuit& circuit, const NoiseModel& noise);

struct NoisyEstimation {
  Options options;  // with the back end that runs it
  std::unique_ptr<Estimator> estimator;
};

// `runs` is the number of rows that it may expect in all. `sharers`, unless null, share out the trajectories,
// or the rows of the density method, and `options` are those of this rank alone.
[[nodiscard]] NoisyEstimation make_noisy_estimator(const NoisyCircuit& circuit,
                                                   const std::vector<PauliSum>& observables,
                                                   const Options& options, const ObjectiveUse& use,
                                                   double runs, const std::shared_ptr<Communicator>& sharers);

}  // namespace ketwarp::detail
