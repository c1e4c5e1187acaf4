// The work of a run of shots, for the choice of a back end.
#pragma once

#include <span>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/placement/cost_model.hpp"
#include "simulator/shots/paths.hpp"

namespace ketwarp::detail {

struct ShotJob {
  int qubits = 0;
  u64 shots = 1;
  std::span<const PauliSum> observables = {};
  ShotPaths* paths = nullptr;  // with which one way is followed beyond the first stretch
};

// As if no outcome were certain. It is all in one run.
[[nodiscard]] Demand demand_of_shots(const Options& options, const Stretch& first, const ShotJob& job);

}  // namespace ketwarp::detail
