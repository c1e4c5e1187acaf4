#pragma once

#include <ketwarp/minimize.hpp>

#include "cli/search/search.hpp"

namespace ketwarp::cli {

// The optimiser, its settings and its limits, as far as they are given; no seed, callback or checkpoint.
[[nodiscard]] MinimizeOptions read_search_settings(const Arguments& arguments, const Simulation& simulation,
                                                   const SearchSetup& setup);

}  // namespace ketwarp::cli
