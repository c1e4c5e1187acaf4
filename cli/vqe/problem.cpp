#include "cli/vqe/problem.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/chemistry.hpp>

#include "circuits/text/characters.hpp"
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

Circuit build_ansatz(const Arguments& arguments, const VqeProblem& problem, int qubits) {
  if (problem.ansatz == Ansatz::hea) {
    return hardware_efficient(
        qubits, static_cast<int>(arguments.integer("--layers", 0, kMostLayers).value_or(kDefaultLayers)));
  }
  if (!problem.electrons) {
    refuse(fmt::format("--ansatz {} needs --electrons N, since only an FCIDUMP gives that number",
                       arguments.text("--ansatz")));
  }
  return problem.ansatz == Ansatz::uccsd ? uccsd(qubits, *problem.electrons) : Circuit(qubits);
}

}  // namespace

VqeProblem read_problem(const Arguments& arguments, Simulation& simulation) {
  VqeProblem problem = {.ansatz = read_ansatz(arguments)};
  refuse_misplaced_options(arguments, problem.ansatz);
  problem.use = read_estimation(arguments, simulation.circuit());
  problem.starts = arguments.integer("--starts", 1, kMostStarts).value_or(1);
  Hamiltonian hamiltonian = load_hamiltonian(arguments.text("--hamiltonian"));
  const int qubits =
      problem.ansatz == Ansatz::file ? simulation.circuit().qubits() : std::max(hamiltonian.qubits, 1);
  if (hamiltonian.qubits > qubits) {
    refuse(fmt::format("the Hamiltonian '{}' acts on qubit {}, but the circuit has {}, numbered from 0",
                       observable_label(arguments.text("--hamiltonian")), hamiltonian.qubits - 1,
                       detail::counted(qubits, "qubit")));
  }
  problem.hamiltonian = std::move(hamiltonian.sum);
  problem.electrons = read_electrons(arguments, hamiltonian.electrons, qubits);
  if (problem.ansatz != Ansatz::file) simulation.replace_circuit(build_ansatz(arguments, problem, qubits));
  return problem;
}

}  // namespace ketwarp::cli
