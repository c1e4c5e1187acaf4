#pragma once

#include <span>

#include <ketwarp/shots.hpp>

#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/wide/shot_parts.hpp"

namespace ketwarp::detail {

// The expectation values at one point, without counts.
[[nodiscard]] ShotResults estimates_of(PlacedPieces pieces, const Circuit& circuit,
                                       std::span<const double> parameters, const EvaluationOptions& use);
// The same from the cones of a dynamic circuit, each of which has shots of its own.
[[nodiscard]] ShotResults estimates_of(const ShotParts& cones, const Circuit& circuit,
                                       std::span<const double> parameters, const ShotRequest& request,
                                       const Options& options);

}  // namespace ketwarp::detail
