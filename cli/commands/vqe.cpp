#include <fmt/core.h>
#include <ketwarp/convert.hpp>
#include <ketwarp/vqe.hpp>

#include "cli/common_options.hpp"
#include "cli/electrons.hpp"
#include "cli/estimation.hpp"
#include "cli/output_file.hpp"
#include "cli/output_rule.hpp"
#include "cli/parameters.hpp"
#include "cli/signals.hpp"
#include "cli/vqe/arguments.hpp"
#include "cli/vqe/print.hpp"

namespace ketwarp::cli {
namespace {

// Ctrl-C during the checks after the search ends them, and keeps the result.
Options until_interrupted(Options options) {
  options.progress = [show = options.progress](double fraction) {
    return !interrupted() && (!show || show(fraction));
  };
  return options;
}

ExitStatus run_vqe(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console, "--circuit");
  const VqeProblem problem = read_problem(arguments, console, simulation);
  simulation.replace_circuit(problem.circuit);
  VqeOptions settings = read_settings(arguments, problem);
  const std::optional<OutputFile> plot = plot_file(arguments);
  const std::optional<OutputFile> circuit_file = output_file(arguments, "--save-circuit");
  Search search(arguments, console, simulation, {.evaluation = settings.evaluation});
  settings.search = search.options();
  settings.seed = simulation.seed_so_far();
  if (has_parameters(arguments))
    settings.named_start = given_parameters(arguments, problem.circuit.parameter_names());

  const VqeResult found = vqe(problem, settings, until_interrupted(simulation.options()));
  simulation.warn(found.warnings);
  simulation.keep_seed(found.seed);
  simulation.replace_circuit(found.circuit);
  print_vqe(found, problem, search, simulation, console);
  if (circuit_file) {
    const WrittenCircuit written = write_circuit(found.circuit, CircuitFormat::openqasm3, {found.parameters});
    simulation.warn(written.warnings);
    circuit_file->write(std::string(kSavedCircuitMark) + written.text);
  }
  if (plot) plot->write(to_svg(search.convergence(found.start, found.exact_energy)));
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
            {"--ansatz", "NAME", "Instead of a circuit: " + names_of(kAnsatzes, /*first_is_default=*/false)},
            {"--reference", "QUBITS", "Those occupied at the start of uccsd, lucj or adapt, such as 0-3,6"},
            {"--layers", "N", fmt::format("Of hea or lucj (default {})", kDefaultLayers)},
            {"--pool", "NAME", "Of adapt: " + names_of(kPools)},
            {.name = "--excitation",
             .value = "NAME",
             .help = "One of a pool of your own, such as t_0_1_4_5",
             .repeatable = true},
            {"--pool-tolerance", "T",
             fmt::format("Norm of the pool's gradient at which adapt stops (default {})", kPoolTolerance)},
            {"--max-excitations", "N", fmt::format("Of adapt (default {})", AdaptOptions().max_excitations)},
            {"--starts", "N", "Search from N points, as a batch, and report the best"},
            {"--level", "K", "Find the K-th excited state, orthogonal to those below"},
            {"--save-circuit", "FILE.qasm", "Write the circuit that was found, as OpenQASM 3"},
            {"--compare-exact", "", "Also find the exact energy of states of the same kind"},
            {"--plot", "FILE.svg", "Draw the energy against the iterations"}},
       .examples =
           "  ketwarp vqe --hamiltonian examples/lih.fcidump --ansatz uccsd --compare-exact\n"
           "  ketwarp vqe --hamiltonian examples/lih.pauli --ansatz adapt --electrons 4\n"
           "  ketwarp vqe --hamiltonian examples/lih.pauli --circuit examples/lih.hea.qasm --starts 8\n"
           "  ketwarp vqe --hamiltonian '3 Z0 + 4 X0 X1' --circuit examples/rotation.qasm --shots 1000\n",
       .run = run_vqe}))));
}

}  // namespace ketwarp::cli
