// How values and derivatives are obtained: --gradient, --shots, --noise and --method.
#pragma once

#include <ketwarp/objective.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

[[nodiscard]] Command with_estimation_options(Command command);

// All but the seed, and what the caller will ask for. It has shots whenever its values are sampled.
[[nodiscard]] EvaluationOptions read_estimation(const Arguments& arguments, const Circuit& circuit);
// Whether an objective so made will need a seed.
[[nodiscard]] bool is_sampled(const EvaluationOptions& use);

// "value +/- error", or the value alone if it is exact.
[[nodiscard]] std::string format_estimate(const Estimate& estimate, bool is_sampled);

}  // namespace ketwarp::cli
