// The kernels of shots and of QAOA's cost, which are not part of a back end, on a state that may be spread.
#pragma once

#include <memory>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/diagonal_cost.hpp"
#include "kernels/shots/shot_kernels.hpp"

namespace ketwarp::detail {

[[nodiscard]] std::unique_ptr<ShotKernels> shot_kernels_for(DeviceBackend& backend, int qubits);
// `qubits` includes the padding.
[[nodiscard]] std::unique_ptr<DiagonalCost> diagonal_cost_for(DeviceBackend& backend,
                                                              std::vector<SignedTerm> terms, int qubits);

}  // namespace ketwarp::detail
