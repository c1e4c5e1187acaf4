#include "algorithms/vqe/examine.hpp"

#include <functional>

#include <fmt/core.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/lanczos.hpp>

#include "circuits/text/warnings.hpp"

namespace ketwarp::detail {
namespace {

// The search's result must not be lost to a failure of the work after it.
void attempt(VqeResult& found, const Options& options, std::string_view missing,
             const std::function<void()>& work) {
  const auto all_arrive = [&](bool has_failed) {
    return !options.communicator || options.communicator->all_arrive(has_failed);
  };
  try {
    work();
    all_arrive(/*has_failed=*/false);
  } catch (const Error& error) {
    if (!all_arrive(/*has_failed=*/true)) throw;
    found.warnings.push_back(fmt::format("no {}: {}", missing, error.what()));
  }
}

}  // namespace

void examine(VqeResult& found, const VqeProblem& problem, const VqeOptions& settings,
             const Options& options) {
  const PauliSum& hamiltonian = problem.hamiltonian.sum;
  Options same = options;
  same.backend = found.backend;
  Options quiet = same;
  quiet.progress = nullptr;
  found.electrons =
      measure_electrons(found.circuit, found.parameters, problem.sector, quiet, settings.evaluation);
  merge_warnings(found.warnings, found.electrons.warnings);
  if (found.reason == StopReason::callback) return;
  // Shots and noise leave any state far from an eigenstate.
  if (problem.ansatz == Ansatz::uccsd && found.converged() && found.shots == 0 &&
      settings.evaluation.noise.empty()) {
    attempt(found, options, "check of the energy's variance", [&] {
      const double spread = energy_spread(simulate(found.circuit, found.parameters, same), hamiltonian);
      if (const std::optional warning = check_eigenstate(spread, *problem.reference))
        found.warnings.push_back(*warning);
    });
  }
  if (!settings.compare_exact) return;
  attempt(found, options, "exact energy", [&] {
    // The states below an excited one may have any total spin.
    const auto below = static_cast<int>(settings.orthogonal_to.size());
    if (below > 0) found.electrons.peers = problem.sector;
    const Eigenstate lowest = std::move(
        lowest_eigenstates(hamiltonian, {.count = below + 1, .sector = found.electrons.peers}, options)
            .back());
    if (!lowest.converged)
      found.warnings.push_back(fmt::format("the exact energy is good only to {:.1e}", lowest.residual));
    found.exact_energy = lowest.energy;
  });
}

}  // namespace ketwarp::detail
