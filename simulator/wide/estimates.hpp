#pragma once

#include <span>

#include <ketwarp/shots.hpp>

#include "simulator/batches/choose_evaluator.hpp"

namespace ketwarp::detail {

// The expectation values at one point, without counts.
[[nodiscard]] ShotResults estimates_of(PlacedPieces pieces, const Circuit& circuit,
                                       std::span<const double> parameters, const EvaluationOptions& use);

}  // namespace ketwarp::detail
