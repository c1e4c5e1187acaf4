#pragma once

#include <cstddef>
#include <span>

#include <ketwarp/shots.hpp>

#include "simulator/wide/shot_parts.hpp"

namespace ketwarp::detail {

// Of a job's progress.
struct ProgressShare {
  double before = 0;
  double size = 1;
};

// The shots of one part. All the parts, run in their order, take `share`.
[[nodiscard]] ShotResults run_shot_part(const ShotParts& parts, std::size_t index, const Circuit& circuit,
                                        std::span<const double> parameters, const ShotRequest& request,
                                        const Options& options, ProgressShare share = {});

}  // namespace ketwarp::detail
