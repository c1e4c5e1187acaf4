#include <algorithm>

#include <fmt/core.h>

#include <ketwarp/adapt.hpp>
#include <ketwarp/batch.hpp>

#include "cli/common_options.hpp"
#include "cli/electrons.hpp"
#include "cli/estimation.hpp"
#include "cli/output_file.hpp"
#include "cli/parameters.hpp"
#include "cli/vqe/outcome.hpp"

namespace ketwarp::cli {
namespace {

constexpr double kUccsdTolerance = 1e-7;

using Starts = std::vector<std::vector<double>>;

// Far from Hartree-Fock, UCCSD is a poor ansatz.
constexpr Interval kNearHartreeFock = {-0.1, 0.1};
constexpr std::uint64_t kMostExcitations = 1'000'000;

// The bar follows the search, not each evaluation.
Options without_progress(Options options) {
  options.progress = nullptr;
  return options;
}

Starts choose_starts(const Arguments& arguments, const VqeProblem& problem, const MinimizeOptions& search,
                     Simulation& simulation) {
  const std::size_t count = simulation.circuit().parameter_names().size();
  const bool is_uccsd = problem.ansatz == Ansatz::uccsd;
  const bool first_is_random = !is_uccsd && !has_parameters(arguments);
  Starts starts(1);
  if (first_is_random || problem.starts > 1) {
    starts = random_starts(problem.starts, count, simulation.seed(),
                           is_uccsd ? std::vector{kNearHartreeFock} : search.bounds);
  }
  if (!first_is_random)
    starts[0] = has_parameters(arguments) ? simulation.parameters() : std::vector(count, 0.0);
  return starts;
}

// This decides the planning effort, and whether the GPU is worth starting.
std::uint64_t guess_evaluations(const VqeProblem& problem, const MinimizeOptions& search,
                                std::size_t parameters) {
  if (parameters == 0) return 1;
  std::uint64_t iterations = 100 * parameters;
  if (needs_gradient(search.optimizer)) iterations = 1000;
  if (search.optimizer == Optimizer::lbfgs) {
    iterations = problem.ansatz == Ansatz::uccsd ? 40 : std::min<std::uint64_t>(iterations, 10 * parameters);
  }
  const std::uint64_t per_iteration = search.optimizer == Optimizer::spsa && problem.starts == 1 ? 3 : 1;
  return std::min(per_iteration * std::min(iterations, search.max_iterations + 1), search.max_evaluations);
}

VqeOutcome optimize_circuit(const Arguments& arguments, const VqeProblem& problem, Search& search,
                            Simulation& simulation) {
  const MinimizeOptions& settings = search.options();
  const Circuit& circuit = simulation.circuit();
  if (arguments.has("--gradient") && !needs_gradient(settings.optimizer)) {
    refuse(
        fmt::format("--gradient does not apply to {}, which takes no derivatives; choose another --optimizer",
                    to_string(settings.optimizer)));
  }
  const Starts starts = choose_starts(arguments, problem, settings, simulation);
  ObjectiveUse use = problem.use;
  use.gradient = needs_gradient(settings.optimizer);
  use.evaluations = guess_evaluations(problem, settings, circuit.parameter_names().size());
  const Options options = without_progress(simulation.options());
  const auto outcome_of = [&simulation](const MinimizeResult& result, const auto& evaluator) {
    simulation.warn(evaluator.warnings());
    return VqeOutcome{result, evaluator.backend()};
  };
  if (starts.size() == 1) {
    Objective objective(circuit, problem.hamiltonian, options, use);
    return outcome_of(minimize(objective, starts[0], search.begin()), objective);
  }
  use.evaluations *= (starts.size() + kStartsAtOnce - 1) / kStartsAtOnce;
  const std::size_t rows =
      std::min(starts.size(), kStartsAtOnce) * (settings.optimizer == Optimizer::spsa ? 3 : 1);
  Batch batch(circuit, {problem.hamiltonian}, rows, options, use);
  search.progress().expect_starts(starts.size());
  return outcome_of(minimize(batch, starts, search.begin()), batch);
}

VqeOutcome grow_circuit(const Arguments& arguments, const VqeProblem& problem, Search& search,
                        Simulation& simulation) {
  AdaptOptions adapt = {.pool_tolerance = arguments.tolerance("--pool-tolerance")};
  adapt.max_excitations =
      arguments.integer("--max-excitations", 0, kMostExcitations).value_or(adapt.max_excitations);
  const double goal = adapt.pool_tolerance.value_or(kPoolTolerance * problem.reference->energy_unit);
  double first_norm = 0;
  adapt.on_pool = [&](std::size_t excitations, double norm) {
    if (excitations == 0) first_norm = norm;
    search.progress().set_fraction(decades_covered(first_norm, norm, goal));
  };
  adapt.search = search.begin();
  const AdaptResult found =
      adapt_vqe(problem.hamiltonian, *problem.reference, adapt, without_progress(simulation.options()));
  simulation.warn(found.warnings);
  simulation.replace_circuit(found.circuit);
  return {static_cast<const MinimizeResult&>(found), found.backend, found.pool_norm};
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console, "--circuit");
  const VqeProblem problem = read_problem(arguments, console, simulation);
  const std::optional<OutputFile> plot = plot_file(arguments);
  const bool sampled = is_sampled(problem.use);
  const Optimizer for_samples = arguments.has("--gradient") ? Optimizer::adam : Optimizer::spsa;
  SearchSetup setup = {.optimizer = sampled ? for_samples : Optimizer::lbfgs,
                       .is_sampled = sampled,
                       .energy_unit = energy_unit(problem.hamiltonian)};
  if (problem.ansatz == Ansatz::uccsd) {
    setup.lbfgs_tolerance = kUccsdTolerance;
    // The way down from a symmetric end leads to a state of another spin or symmetry, which is not meant.
    setup.check = has_parameters(arguments) ? MinimumCheck::never : MinimumCheck::at_start;
  }
  Search search(arguments, console, simulation, setup);
  VqeOutcome outcome = (problem.ansatz == Ansatz::adapt ? grow_circuit : optimize_circuit)(
      arguments, problem, search, simulation);
  examine(outcome, problem, simulation, arguments.has("--compare-exact"));
  print_outcome(outcome, problem, search, simulation, console);
  if (plot) plot->write(to_svg(search.convergence(outcome.result.start, outcome.exact_energy)));
  return search.finish();
}

}  // namespace

Command vqe_command() {
  return with_simulation_options(with_search_options(with_estimation_options(with_electron_options(
      {.name = "vqe",
       .summary = "Minimise a Hamiltonian's energy over a circuit's parameters",
       .options =
           {hamiltonian_option(),
            {"--circuit", "FILE", "The ansatz; unbound, it starts from random angles"},
            {"--ansatz", "NAME", "Instead of a circuit: hea, uccsd or adapt"},
            {"--reference", "QUBITS", "Those occupied at the start of uccsd or adapt, such as 0-3,6"},
            {"--layers", "N", "Of hea (default 2)"},
            {"--pool-tolerance", "T",
             fmt::format("Norm of the pool's gradient at which adapt stops (default {})", kPoolTolerance)},
            {"--max-excitations", "N", fmt::format("Of adapt (default {})", AdaptOptions().max_excitations)},
            {"--starts", "N", "Search from N points, as a batch, and report the best"},
            {"--compare-exact", "", "Also find the exact energy of states of the same kind"},
            {"--plot", "FILE.svg", "Draw the energy against the iterations"}},
       .examples =
           "  ketwarp vqe --hamiltonian examples/lih.fcidump --ansatz uccsd --compare-exact\n"
           "  ketwarp vqe --hamiltonian examples/lih.pauli --ansatz adapt --electrons 4\n"
           "  ketwarp vqe --hamiltonian examples/lih.pauli --circuit examples/lih.hea.qasm --starts 8\n"
           "  ketwarp vqe --hamiltonian '3 Z0 + 4 X0 X1' --circuit examples/rotation.qasm --shots 1000\n",
       .run = run}))));
}

}  // namespace ketwarp::cli
