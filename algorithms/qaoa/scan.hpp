// The global search at depth 1.
#pragma once

#include "algorithms/qaoa/beta_curves.hpp"
#include "algorithms/qaoa/loss.hpp"

namespace ketwarp::detail {

struct DepthOneScan {
  AnglePair lowest;         // in the terms of the loss
  QaoaLandscape landscape;  // in those of the problem
  // The loss's second derivatives there, by gamma and by beta. Empty unless both are known to be positive.
  std::vector<double> curvatures = {};
};

[[nodiscard]] DepthOneScan scan_depth_one(const QaoaLoss& loss, const Options& options);

}  // namespace ketwarp::detail
