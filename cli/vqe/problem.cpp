#include "cli/vqe/problem.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/chemistry.hpp>

#include "cli/electrons.hpp"
#include "cli/estimation.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostStarts = 100'000;
constexpr std::uint64_t kMostLayers = 10'000;
constexpr std::uint64_t kDefaultLayers = 2;

Ansatz read_ansatz(const Arguments& arguments) {
  if (arguments.has("--circuit") == arguments.has("--ansatz")) {
    refuse("vqe needs either --circuit FILE or --ansatz hea|uccsd|adapt, and not both");
  }
  if (arguments.has("--circuit")) return Ansatz::file;
  return arguments.choice<Ansatz>("--ansatz",
                                  {{"hea", Ansatz::hea}, {"uccsd", Ansatz::uccsd}, {"adapt", Ansatz::adapt}});
}

void refuse_misplaced_options(const Arguments& arguments, Ansatz ansatz) {
  if (ansatz != Ansatz::hea && arguments.has("--layers")) refuse("--layers applies only to --ansatz hea");
  if (ansatz != Ansatz::uccsd && ansatz != Ansatz::adapt && arguments.has("--reference"))
    refuse("--reference applies only to --ansatz uccsd and adapt");
  for (const char* option : {"--pool-tolerance", "--max-excitations"}) {
    if (ansatz != Ansatz::adapt && arguments.has(option)) {
      refuse(fmt::format("{} applies only to --ansatz adapt", option));
    }
  }
  for (const char* option : {"--param", "--params", "--starts", "--shots", "--gradient", "--noise"}) {
    if (ansatz == Ansatz::adapt && arguments.has(option)) {
      refuse(
          fmt::format("{} cannot be used with --ansatz adapt, which grows from Hartree-Fock by exact "
                      "derivatives",
                      option));
    }
  }
}

Reference read_reference(const Arguments& arguments, const Hamiltonian& hamiltonian,
                         const SectorRequest& request) {
  if (!request.occupied && request.electrons.value_or(hamiltonian.electrons.value_or(kAny)) == kAny) {
    refuse(fmt::format("--ansatz {} needs --electrons N, since only an FCIDUMP gives that number",
                       arguments.text("--ansatz")));
  }
  return find_reference(hamiltonian, request);
}

Circuit build_ansatz(const Arguments& arguments, const VqeProblem& problem) {
  if (problem.ansatz == Ansatz::uccsd) return uccsd(*problem.reference);
  if (problem.ansatz == Ansatz::adapt) return Circuit(problem.sector.qubits);
  return hardware_efficient(
      problem.sector.qubits,
      static_cast<int>(arguments.integer("--layers", 0, kMostLayers).value_or(kDefaultLayers)));
}

}  // namespace

VqeProblem read_problem(const Arguments& arguments, Console& console, Simulation& simulation) {
  VqeProblem problem = {.ansatz = read_ansatz(arguments)};
  refuse_misplaced_options(arguments, problem.ansatz);
  problem.use = read_estimation(arguments, simulation.circuit());
  problem.starts = arguments.integer("--starts", 1, kMostStarts).value_or(1);
  const std::string& argument = arguments.text("--hamiltonian");
  Hamiltonian hamiltonian = problem.ansatz == Ansatz::file
                                ? simulation.operator_on_circuit(argument, "Hamiltonian")
                                : load_hamiltonian(argument, arguments, console);
  // A circuit's further qubits are no orbitals, so they must not take up electrons that are counted.
  const bool counts_electrons = arguments.has("--electrons") || arguments.has("--spin");
  const SectorRequest request = read_sector(
      arguments, std::max(hamiltonian.qubits, counts_electrons ? 1 : simulation.circuit().qubits()));
  if (problem.ansatz == Ansatz::uccsd || problem.ansatz == Ansatz::adapt)
    problem.reference = read_reference(arguments, hamiltonian, request);
  problem.sector = problem.reference ? problem.reference->sector : choose_sector(hamiltonian, request);
  simulation.warn(problem.sector.warnings);
  problem.hamiltonian = std::move(hamiltonian.sum);
  if (problem.ansatz != Ansatz::file) simulation.replace_circuit(build_ansatz(arguments, problem));
  return problem;
}

}  // namespace ketwarp::cli
