#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"

namespace ketwarp::detail {

// The CPU back end's marginals(), weigh_outcomes() and load_parities().
template <class Real>
struct CpuProbabilities {
  static std::vector<double> marginals(const DeviceBackend& backend, const Amplitudes& state, u64 kept);
  static void weigh_outcomes(const DeviceBackend& backend, const Amplitudes& state, u64 kept,
                             std::span<const double> factors);
  static std::unique_ptr<LoadedParities> load_parities(const DeviceBackend& backend,
                                                       std::span<const u64> masks, int qubits, u32 batch);
};

}  // namespace ketwarp::detail
