// Counts of independent parts, joined shot by shot.
#pragma once

#include <functional>
#include <span>
#include <string>

#include <ketwarp/shots.hpp>

#include "simulator/wide/shot_parts.hpp"

namespace ketwarp::detail {

// `draw` gets keys that are `blank`, a bounded number at a time, and sets their digits. `done` shots came
// before them.
[[nodiscard]] Counts count_in_rounds(const std::string& blank, u64 shots,
                                     const std::function<void(std::span<std::string> keys, u64 done)>& draw);

// The request's counts, without its observables.
[[nodiscard]] ShotResults counts_of(const ShotParts& parts, const Circuit& circuit,
                                    std::span<const double> parameters, const ShotRequest& request,
                                    const Options& options);

}  // namespace ketwarp::detail
