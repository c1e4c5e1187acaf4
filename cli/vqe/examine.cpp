#include <fmt/core.h>

#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/lanczos.hpp>

#include "cli/estimation.hpp"
#include "cli/job.hpp"
#include "cli/signals.hpp"
#include "cli/vqe/outcome.hpp"

namespace ketwarp::cli {
namespace {

// The search's result must not be lost to a failure of the work after it.
void attempt(const Simulation& simulation, std::string_view missing, const std::function<void()>& work) {
  try {
    work();
    static_cast<void>(all_ranks_arrive(/*has_failed=*/false));
  } catch (const Error& error) {
    if (!all_ranks_arrive(/*has_failed=*/true)) throw;
    simulation.warn({fmt::format("no {}: {}", missing, error.what())});
  }
}

void find_exact_energy(VqeOutcome& outcome, const VqeProblem& problem, const Simulation& simulation) {
  Options options = simulation.options();
  options.progress = [show = options.progress](double fraction) {
    return !interrupted() && (!show || show(fraction));
  };
  const std::vector<Eigenstate> levels =
      lowest_eigenstates(problem.hamiltonian, {.sector = outcome.electrons.peers}, options);
  if (!levels.front().converged)
    simulation.warn({fmt::format("the exact energy is good only to {:.1e}", levels.front().residual)});
  outcome.exact_energy = levels.front().energy;
}

}  // namespace

void examine(VqeOutcome& outcome, const VqeProblem& problem, const Simulation& simulation,
             bool compare_exact) {
  Options options = simulation.options();
  options.backend = outcome.backend;
  const Circuit& circuit = simulation.circuit();
  const std::vector<double>& parameters = outcome.result.parameters;
  outcome.electrons = measure_electrons(circuit, parameters, problem.sector, options, problem.use);
  simulation.warn(outcome.electrons.warnings);
  if (on_any_rank(interrupted())) return;
  // Shots and noise leave any state far from an eigenstate.
  if (problem.ansatz == Ansatz::uccsd && outcome.result.converged() && !is_sampled(problem.use) &&
      problem.use.noise.empty()) {
    attempt(simulation, "check of the energy's variance", [&] {
      const double spread = energy_spread(simulate(circuit, parameters, options), problem.hamiltonian);
      if (const std::optional warning = check_eigenstate(spread, *problem.reference))
        simulation.warn({*warning});
    });
  }
  if (compare_exact)
    attempt(simulation, "exact energy", [&] { find_exact_energy(outcome, problem, simulation); });
}

}  // namespace ketwarp::cli
