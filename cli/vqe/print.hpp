#pragma once

#include <ketwarp/vqe.hpp>

#include "cli/search/search.hpp"

namespace ketwarp::cli {

// The simulation has the circuit that was found.
void print_vqe(const VqeResult& result, const VqeProblem& problem, const Search& search,
               const Simulation& simulation, Console& console);

}  // namespace ketwarp::cli
