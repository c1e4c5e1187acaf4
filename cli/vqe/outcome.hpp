// What vqe found, and how it is printed.
#pragma once

#include <optional>

#include <ketwarp/chemistry.hpp>
#include <ketwarp/minimize.hpp>

#include "cli/search/search.hpp"
#include "cli/vqe/problem.hpp"

namespace ketwarp::cli {

struct VqeOutcome {
  MinimizeResult result;
  Backend backend = Backend::cpu;
  std::optional<double> pool_norm;  // Of ADAPT-VQE.
  ElectronReport electrons;
  std::optional<double> exact_energy;
};

// Checks that the final state is of the kind that was meant, and with `compare_exact` runs Lanczos.
void examine(VqeOutcome& outcome, const VqeProblem& problem, const Simulation& simulation,
             bool compare_exact);

void print_outcome(const VqeOutcome& outcome, const VqeProblem& problem, const Search& search,
                   const Simulation& simulation, Console& console);

}  // namespace ketwarp::cli
