#pragma once

#include <ketwarp/minimize.hpp>

#include "cli/simulation.hpp"

namespace ketwarp::cli {

// The optimiser, its settings and its limits; no seed, callback or checkpoint.
[[nodiscard]] MinimizeOptions read_search_settings(const Arguments& arguments, const Simulation& simulation,
                                                   Optimizer usual, bool is_sampled);

}  // namespace ketwarp::cli
