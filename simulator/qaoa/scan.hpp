// The global search at depth 1.
#pragma once

#include "simulator/qaoa/beta_curves.hpp"
#include "simulator/qaoa/loss.hpp"

namespace ketwarp::detail {

struct DepthOneScan {
  AnglePair lowest;         // in the terms of the loss
  QaoaLandscape landscape;  // in those of the problem
};

[[nodiscard]] DepthOneScan scan_depth_one(const QaoaLoss& loss, const Options& options);

}  // namespace ketwarp::detail
