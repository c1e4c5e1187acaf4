#pragma once

#include "kernels/diagonal_cost.hpp"

namespace ketwarp::detail {

[[nodiscard]] std::unique_ptr<DiagonalCost> make_gpu_diagonal_cost(const DeviceBackend& backend,
                                                                   std::span<const SignedTerm> terms,
                                                                   int qubits);

}  // namespace ketwarp::detail
