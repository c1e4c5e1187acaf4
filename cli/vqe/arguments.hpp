// What vqe is asked to solve, and how.
#pragma once

#include <ketwarp/vqe.hpp>

#include "cli/simulation.hpp"

namespace ketwarp::cli {

// Refuses options that do not go together.
[[nodiscard]] VqeProblem read_problem(const Arguments& arguments, Console& console,
                                      const Simulation& simulation);
// All but the search, the start and the seed.
[[nodiscard]] VqeOptions read_settings(const Arguments& arguments, const VqeProblem& problem);

}  // namespace ketwarp::cli
