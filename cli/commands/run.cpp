#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>

#include "cli/common_options.hpp"
#include "cli/noise_options.hpp"
#include "cli/output_file.hpp"
#include "cli/run/results.hpp"
#include "cli/simulation.hpp"
#include "simulator/running/whole_job.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kDefaultTop = 16;
constexpr std::uint64_t kMostTop = std::uint64_t{1} << 24;
// Below this a probability is taken for rounding noise, and left out unless --top asks for it.
constexpr double kNegligible = 1e-13;

// In the order given, each once, since they become the keys of a JSON object.
std::vector<std::uint64_t> read_indices(const Arguments& arguments, int qubits) {
  const std::uint64_t last =
      qubits < 64 ? (std::uint64_t{1} << qubits) - 1 : std::numeric_limits<std::uint64_t>::max();
  std::vector<std::uint64_t> indices;
  std::set<std::uint64_t> seen;
  for (const std::string& text : arguments.all("--amplitude")) {
    const std::uint64_t index = parse_integer("--amplitude", text, 0, last);
    if (seen.insert(index).second) indices.push_back(index);
  }
  return indices;
}

RunRequest read_request(const Arguments& arguments, const Simulation& simulation) {
  const Circuit& circuit = simulation.circuit();
  RunRequest request;
  request.counts = arguments.has("--shots");
  request.shots = arguments.integer("--shots", 1, kMaxShots).value_or(request.shots);
  request.top = arguments.integer("--top", 1, kMostTop).value_or(0);
  request.indices = read_indices(arguments, circuit.qubits());
  request.observables = simulation.observables("--observable");
  request.noise = read_noise(arguments);
  request.method = read_noise_method(arguments);
  // Only shots need it whole. A single state loads the file by itself, of which each rank reads its part.
  if (arguments.has("--initial-state")) request.initial_state.emplace();
  // A script that scans from no noise upwards gets the same fields every time.
  request.by_shots = arguments.has("--noise") || request.method == NoiseMethod::density ||
                     !has_final_state(circuit, request);
  if (request.initial_state && request.by_shots)
    request.initial_state = read_state(arguments.text("--initial-state"), circuit.qubits());
  for (const std::string option : {"--amplitude", "--top", "--save-state"}) {
    if (!request.by_shots || !arguments.has(option)) continue;
    // Throws for a dynamic circuit, and points at what makes it so.
    static_cast<void>(final_measurements(circuit));
    refuse(
        fmt::format("{} needs a single final state, and there is none with noise, a density matrix, or a "
                    "reset of an initial state; use --shots or --observable",
                    option));
  }
  if (!request.counts && request.top == 0 && request.indices.empty() && request.observables.empty()) {
    request.counts = request.by_shots || !final_measurements(circuit).empty();
    if (!request.counts) request.top = kDefaultTop;
  }
  return request;
}

State final_state(const Arguments& arguments, const RunRequest& request, const Simulation& simulation) {
  detail::WholeJob job;
  for (const PauliSum& observable : request.observables) job.later += detail::work_of(observable);
  if (arguments.has("--initial-state")) job.initial_state = arguments.text("--initial-state");
  return detail::begin_job(job, simulation.circuit(), simulation.parameters(), simulation.options());
}

RunResults from_final_state(const Arguments& arguments, const RunRequest& request, Simulation& simulation) {
  State state = final_state(arguments, request, simulation);
  RunResults results = {.backend = state.backend()};
  if (request.counts)
    results.counts = sample_counts(state, simulation.circuit(), request.shots, simulation.seed());
  if (request.top > 0)
    results.likeliest = state.likeliest(std::min(request.top, std::uint64_t{1} << state.qubits()));
  if (!arguments.has("--top")) {
    std::erase_if(results.likeliest,
                  [](const BasisProbability& each) { return each.probability < kNegligible; });
  }
  if (!request.indices.empty()) results.amplitudes = state.amplitudes(request.indices);
  for (const PauliSum& observable : request.observables)
    results.expectations.push_back(state.expectation(observable));
  // Last, since it reorders the state, which would change the shots of a seed.
  if (arguments.has("--save-state")) state.save(arguments.text("--save-state"));
  simulation.warn(state.warnings());
  return results;
}

RunResults from_shots(RunRequest request, Simulation& simulation) {
  const bool is_sampled = request.method == NoiseMethod::trajectories;
  if (is_sampled || request.counts) request.seed = simulation.seed();
  ShotResults shots = run_shots(simulation.circuit(), simulation.parameters(), request, simulation.options());
  simulation.warn(shots.warnings);
  RunResults results = {
      .backend = shots.backend, .counts = std::move(shots.counts), .is_sampled = is_sampled};
  for (const Estimate& estimate : shots.expectations) {
    results.expectations.push_back(estimate.value);
    results.standard_errors.push_back(estimate.standard_error);
  }
  return results;
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const RunRequest request = read_request(arguments, simulation);
  const std::optional<OutputFile> plot = plot_file(arguments);
  if (plot && !request.counts && request.top == 0)
    refuse("--plot draws counts or probabilities: add --shots or --top");
  const RunResults results =
      request.by_shots ? from_shots(request, simulation) : from_final_state(arguments, request, simulation);
  const int qubits = simulation.circuit().qubits();
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(results.backend), request, results));
  } else {
    simulation.print_text(as_text(arguments, request, results, qubits), results.backend);
  }
  if (plot) plot->write(to_svg(histogram(request, results, qubits)));
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  return with_simulation_options(
      {.name = "run",
       .summary = "Simulate a circuit: counts, probabilities, amplitudes, expectation values",
       .options = {circuit_argument(),
                   {"--shots", "N", "Sample N times (default 1024, if the circuit measures)"},
                   {"--top", "K", "The K likeliest states (default 16, if it does not)"},
                   {.name = "--amplitude",
                    .value = "INDEX",
                    .help = "The amplitude at a decimal index",
                    .repeatable = true},
                   {.name = "--observable",
                    .value = "OBS",
                    .help = "Expectation of Pauli text, or of a Hamiltonian's file",
                    .repeatable = true},
                   noise_option(),
                   noise_method_option(),
                   {"--initial-state", "F.npy", "Start from this vector"},
                   {"--save-state", "F.npy", "Write the final state"},
                   {"--plot", "FILE.svg", "Draw the counts, or else the likeliest states"}},
       .examples = "  ketwarp run examples/bell.qasm --shots 1000 --seed 7\n"
                   "  ketwarp run examples/bell.qasm --observable 'Z0 Z1' --amplitude 3 --json\n"
                   "  ketwarp run examples/teleport.qasm --noise examples/noise.json --shots 1000\n",
       .run = run});
}

}  // namespace ketwarp::cli
