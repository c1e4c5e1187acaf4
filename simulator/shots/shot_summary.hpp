#pragma once

#include <ketwarp/circuit.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/plan.hpp>

namespace ketwarp::detail {

// What summarize() gives for a circuit that is dynamic or holds noise.
[[nodiscard]] PlanSummary summarize_shot(const Circuit& circuit, const Options& options,
                                         const Cluster& cluster);

}  // namespace ketwarp::detail
