#include <limits>
#include <set>

#include <ketwarp/run.hpp>

#include "cli/common_options.hpp"
#include "cli/noise_options.hpp"
#include "cli/output_file.hpp"
#include "cli/run/print.hpp"
#include "cli/simulation.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostTop = std::uint64_t{1} << 24;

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
  RunRequest request = {.shots = arguments.integer("--shots", 1, kMaxShots),
                        .seed = simulation.seed_so_far(),
                        .method = read_noise_method(arguments),
                        .likeliest = arguments.integer("--top", 1, kMostTop).value_or(0),
                        .amplitudes = read_indices(arguments, simulation.circuit().qubits())};
  request.observables = simulation.observables("--observable");
  if (arguments.has("--noise")) request.noise = read_noise(arguments);
  if (arguments.has("--initial-state")) request.initial_state = arguments.text("--initial-state");
  if (arguments.has("--save-state")) request.save_state = arguments.text("--save-state");
  return request;
}

ExitStatus run_file(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const RunRequest request = read_request(arguments, simulation);
  const std::optional<OutputFile> plot = plot_file(arguments);
  if (plot && !request.shots && request.likeliest == 0 &&
      !(request.amplitudes.empty() && request.observables.empty()))
    refuse("--plot draws counts or probabilities: add --shots or --top");
  const RunResult found =
      run_circuit(simulation.circuit(), simulation.parameters(), request, simulation.options());
  simulation.warn(found.warnings);
  simulation.keep_seed(found.seed);
  const int qubits = simulation.circuit().qubits();
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(found.backend, found.space), request, found));
  } else {
    simulation.print_text(as_text(arguments, request, found, qubits), found.backend, found.space);
  }
  if (plot) plot->write(to_svg(histogram(found, qubits)));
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
       .run = run_file});
}

}  // namespace ketwarp::cli
