// Shots, products of Z and QAOA's cost on a spread state, from the kernels of each rank's own back end.
#pragma once

#include <memory>
#include <span>

#include <ketwarp/communicator.hpp>

#include "kernels/diagonal_cost.hpp"
#include "kernels/shots/shot_kernels.hpp"
#include "simulator/planner/exchange.hpp"

namespace ketwarp::detail {

struct RankPart {
  DeviceBackend* local = nullptr;
  Communicator* ranks = nullptr;
  Share share;
};

[[nodiscard]] std::unique_ptr<ShotKernels> spread_shot_kernels(const RankPart& part, int qubits);
[[nodiscard]] std::unique_ptr<LoadedParities> spread_parities(const RankPart& part,
                                                              std::span<const u64> masks, int qubits);
[[nodiscard]] std::unique_ptr<DiagonalCost> spread_diagonal_cost(const RankPart& part,
                                                                 std::span<const SignedTerm> terms,
                                                                 int qubits);

}  // namespace ketwarp::detail
