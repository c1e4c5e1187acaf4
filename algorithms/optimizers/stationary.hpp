#pragma once

#include <optional>
#include <vector>

#include "algorithms/optimizers/probe.hpp"

namespace ketwarp::detail {

// An optimiser also stops at a maximum or a saddle, or when its simplex has collapsed against a bound. This
// looks around the probe's latest point, and returns one that is lower than the tolerance can explain.
[[nodiscard]] std::optional<std::vector<double>> find_lower_point(SearchProbe& probe);

}  // namespace ketwarp::detail
