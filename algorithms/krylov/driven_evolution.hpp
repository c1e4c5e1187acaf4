#pragma once

#include <ketwarp/evolution.hpp>

namespace ketwarp::detail {

// As evolve(), where the options have drives.
EvolutionReport evolve_driven(State& state, const PauliSum& hamiltonian, double time,
                              const EvolutionOptions& options, double tolerance);

// A sum that conserves just what the Hamiltonian and all its drives do, and is about as large.
[[nodiscard]] PauliSum stand_in_for(const PauliSum& hamiltonian, const std::vector<Drive>& drives);

}  // namespace ketwarp::detail
