#include <cmath>

#include <fmt/core.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/lanczos.hpp>

#include "cli/job.hpp"
#include "cli/signals.hpp"
#include "cli/vqe/outcome.hpp"

namespace ketwarp::cli {
namespace {

constexpr double kElectronSlack = 0.01;

void measure_electrons(VqeOutcome& outcome, const VqeProblem& problem, const Simulation& simulation) {
  const int qubits = simulation.circuit().qubits();
  std::vector<PauliSum> observables = {electron_number(qubits)};
  if (qubits % 2 == 0) observables.insert(observables.end(), {spin_z(qubits), spin_squared(qubits)});
  Options options = simulation.options();
  options.backend = outcome.backend;
  const ObjectiveUse use = {.gradient = false,
                            .evaluations = 1,
                            .noise = problem.use.noise,
                            .noise_method = problem.use.noise_method};
  std::vector<double> values(observables.size());
  Batch(simulation.circuit(), observables, 1, options, use).values(outcome.result.parameters, values);
  outcome.electrons = values[0];
  if (values.size() == 1) return;
  outcome.spin_z = values[1];
  outcome.spin_squared = values[2];
}

// The search's result must not be lost to a failure here.
std::optional<double> exact_energy(const VqeProblem& problem, const Simulation& simulation) {
  Options options = simulation.options();
  options.progress = [show = options.progress](double fraction) {
    return !interrupted() && (!show || show(fraction));
  };
  std::optional<double> energy;
  try {
    const std::vector<Eigenstate> levels = lowest_eigenstates(
        problem.hamiltonian, {.qubits = simulation.circuit().qubits(), .electrons = problem.electrons},
        options);
    if (!levels.front().converged) {
      simulation.warn({fmt::format("the exact energy is good only to {:.1e}", levels.front().residual)});
    }
    energy = levels.front().energy;
    static_cast<void>(all_ranks_arrive(/*has_failed=*/false));
  } catch (const Error& error) {
    if (!all_ranks_arrive(/*has_failed=*/true)) throw;
    simulation.warn({fmt::format("no exact energy: {}", error.what())});
  }
  return energy;
}

}  // namespace

void examine(VqeOutcome& outcome, const VqeProblem& problem, const Simulation& simulation,
             bool compare_exact) {
  measure_electrons(outcome, problem, simulation);
  if (problem.electrons && std::abs(outcome.electrons - *problem.electrons) > kElectronSlack) {
    simulation.warn(
        {fmt::format("the state found has {:.3f} electrons, not {}", outcome.electrons, *problem.electrons)});
  }
  if (compare_exact && !on_any_rank(interrupted())) outcome.exact_energy = exact_energy(problem, simulation);
}

}  // namespace ketwarp::cli
