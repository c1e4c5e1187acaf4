// What differs where only the strings with so many ones count.
#pragma once

#include "algorithms/qaoa/scan.hpp"
#include "algorithms/qaoa/tail.hpp"

namespace ketwarp::detail {

// The XY mixer gives the angles no short period, so this is a grid over small ones.
[[nodiscard]] DepthOneScan scan_with_fixed_ones(const QaoaLoss& loss, const Options& options);
[[nodiscard]] OptimalStrings find_optimal_with_fixed_ones(const State& state, const QaoaLoss& loss);

}  // namespace ketwarp::detail
