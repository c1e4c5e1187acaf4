#pragma once

#include <span>

#include <ketwarp/shots.hpp>

namespace ketwarp::detail {

// As run_shots(), with all the qubits that matter in one state.
[[nodiscard]] ShotResults run_whole_shots(const Circuit& circuit, std::span<const double> parameters,
                                          const ShotRequest& request, const Options& options);

}  // namespace ketwarp::detail
