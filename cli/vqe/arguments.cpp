#include "cli/vqe/arguments.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "cli/electrons.hpp"
#include "cli/estimation.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostStarts = 100'000;
constexpr std::uint64_t kHighestLevel = 1000;
constexpr std::uint64_t kMostLayers = 10'000;
constexpr std::uint64_t kMostExcitations = 1'000'000;

std::optional<Ansatz> read_ansatz(const Arguments& arguments) {
  if (arguments.has("--circuit") == arguments.has("--ansatz")) {
    refuse("vqe needs either --circuit FILE or --ansatz uccsd|adapt|lucj|hea, and not both");
  }
  if (arguments.has("--circuit")) return std::nullopt;
  return arguments.choice("--ansatz", kAnsatzes);
}

void refuse_misplaced_options(const Arguments& arguments, std::optional<Ansatz> ansatz) {
  if (ansatz != Ansatz::hea && ansatz != Ansatz::lucj && arguments.has("--layers"))
    refuse("--layers applies only to --ansatz hea and lucj");
  if ((!ansatz || ansatz == Ansatz::hea) && arguments.has("--reference"))
    refuse("--reference applies only to --ansatz uccsd, adapt and lucj");
  for (const char* option : {"--pool", "--excitation", "--pool-tolerance", "--max-excitations"}) {
    if (ansatz != Ansatz::adapt && arguments.has(option)) {
      refuse(fmt::format("{} applies only to --ansatz adapt", option));
    }
  }
  for (const char* option : {"--starts", "--shots", "--gradient", "--noise"}) {
    if (ansatz == Ansatz::adapt && arguments.has(option)) {
      refuse(
          fmt::format("{} cannot be used with --ansatz adapt, which grows from Hartree-Fock by exact "
                      "derivatives",
                      option));
    }
  }
}

}  // namespace

VqeProblem read_problem(const Arguments& arguments, Console& console, const Simulation& simulation) {
  const std::optional<Ansatz> ansatz = read_ansatz(arguments);
  refuse_misplaced_options(arguments, ansatz);
  const std::string& argument = arguments.text("--hamiltonian");
  Hamiltonian hamiltonian = ansatz ? load_hamiltonian(argument, arguments, console)
                                   : simulation.operator_on_circuit(argument, "Hamiltonian");
  const SectorRequest request = read_sector(arguments, std::max(hamiltonian.qubits, 1));
  if (!ansatz) return {std::move(hamiltonian), simulation.circuit(), request};
  if (ansatz != Ansatz::hea && !request.occupied &&
      request.electrons.value_or(hamiltonian.electrons.value_or(kAny)) == kAny) {
    refuse(fmt::format("--ansatz {} needs --electrons N, since only an FCIDUMP gives that number",
                       arguments.text("--ansatz")));
  }
  return {std::move(hamiltonian), *ansatz, request,
          static_cast<int>(arguments.integer("--layers", 0, kMostLayers).value_or(kDefaultLayers))};
}

VqeOptions read_settings(const Arguments& arguments, const VqeProblem& problem) {
  VqeOptions settings = {.evaluation = read_estimation(arguments, problem.circuit),
                         .pool_tolerance = arguments.tolerance("--pool-tolerance"),
                         .compare_exact = arguments.has("--compare-exact")};
  if (arguments.has("--pool") && arguments.has("--excitation"))
    refuse("--excitation takes the place of --pool");
  settings.pool = arguments.choice("--pool", kPools);
  for (const std::string& name : arguments.all("--excitation"))
    settings.own_pool.push_back(parse_excitation(name));
  settings.level = arguments.integer("--level", 0, kHighestLevel).value_or(0);
  settings.starts = arguments.integer("--starts", 1, kMostStarts).value_or(settings.starts);
  settings.max_excitations =
      arguments.integer("--max-excitations", 0, kMostExcitations).value_or(settings.max_excitations);
  return settings;
}

}  // namespace ketwarp::cli
