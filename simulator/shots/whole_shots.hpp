#pragma once

#include <span>
#include <vector>

#include <ketwarp/shots.hpp>

#include "simulator/shots/paths.hpp"

namespace ketwarp::detail {

// For each qubit. Throws if an observable acts on one that the circuit lacks.
[[nodiscard]] std::vector<bool> observed_by(std::span<const PauliSum> observables, const Circuit& circuit);

// As run_shots(), with all the qubits that matter in one state.
[[nodiscard]] ShotResults run_whole_shots(const Circuit& circuit, std::span<const double> parameters,
                                          const ShotRequest& request, const Options& options);
// The same for a program, which brings its own noise, and gives no warnings about that. The request has no
// initial state.
[[nodiscard]] ShotResults run_program(const Circuit& circuit, std::span<const double> parameters,
                                      ShotProgram program, const ShotRequest& request,
                                      const Options& options);

}  // namespace ketwarp::detail
