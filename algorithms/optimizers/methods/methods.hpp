// Each optimiser runs until it has a reason to stop. Given the same answers it asks the same questions,
// whatever the limits, which is what lets a checkpoint be replayed. There is at least one parameter.
#pragma once

#include "algorithms/optimizers/probe.hpp"

namespace ketwarp::detail {

// Whichever the probe's options name.
[[nodiscard]] StopReason run_optimizer(SearchProbe& probe);

[[nodiscard]] StopReason run_lbfgs(SearchProbe& probe);
// COBYLA, BOBYQA and Nelder-Mead.
[[nodiscard]] StopReason run_nlopt(SearchProbe& probe);
[[nodiscard]] StopReason run_adam(SearchProbe& probe);
[[nodiscard]] StopReason run_spsa(SearchProbe& probe);
[[nodiscard]] StopReason run_natural_gradient(SearchProbe& probe);

}  // namespace ketwarp::detail
