#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/queue.hpp"

namespace ketwarp::detail {

// The GPU back end's marginals(), weigh_outcomes() and load_parities(). Only the results travel to the host.
template <class Real>
struct GpuProbabilities {
  static std::vector<double> marginals(const Queue& queue, const Amplitudes& state, u64 kept);
  static void weigh_outcomes(const Queue& queue, const Amplitudes& state, u64 kept,
                             std::span<const double> factors);
  static std::unique_ptr<LoadedParities> load_parities(const Queue& queue, std::span<const u64> masks,
                                                       int qubits, u32 batch);
};

}  // namespace ketwarp::detail
