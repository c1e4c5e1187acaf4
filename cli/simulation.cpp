#include "cli/simulation.hpp"

#include <limits>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "cli/circuit_input.hpp"
#include "cli/inputs.hpp"
#include "cli/job.hpp"
#include "cli/parameters.hpp"
#include "cli/table.hpp"
#include "linalg/gpu_sharing.hpp"

namespace ketwarp::cli {
namespace {

// OpenMP ends the process if it cannot start a thread, so absurd numbers are refused.
constexpr std::uint64_t kMostThreads = 1024;

Options read_options(const Arguments& arguments, Console& console) {
  Options options;
  options.backend = arguments.choice<Backend>("--backend", {{"auto", Backend::automatic},
                                                            {"gpu", Backend::gpu},
                                                            {"cpu", Backend::cpu},
                                                            {"reference", Backend::reference}});
  options.precision = arguments.choice<Precision>(
      "--precision", {{"double", Precision::complex128}, {"single", Precision::complex64}});
  options.compilation = arguments.choice<Compilation>(
      "--compile",
      {{"auto", Compilation::automatic}, {"never", Compilation::never}, {"always", Compilation::always}});
  options.distribution = arguments.choice<Distribution>(
      "--distribute",
      {{"auto", Distribution::automatic}, {"state", Distribution::state}, {"batch", Distribution::batch}});
  options.device =
      static_cast<int>(arguments.integer("--device", 0, std::numeric_limits<int>::max()).value_or(0));
  options.threads = static_cast<int>(arguments.integer("--threads", 1, kMostThreads).value_or(0));
  if (options.backend == Backend::reference && options.precision == Precision::complex64) {
    refuse("--precision single cannot be used with --backend reference, which always computes in double");
  }
  if (console.shows_progress()) {
    options.progress = [&console](double fraction) {
      console.show_progress(fraction);
      return true;
    };
  }
  options = with_job_ranks(std::move(options));
  const bool may_use_gpu = options.backend == Backend::gpu || options.backend == Backend::automatic;
  if (may_use_gpu && options.device != 0) detail::settle_on_gpu(options.device);
  return options;
}

}  // namespace

OptionSpec circuit_argument() {
  return {"circuit", "CIRCUIT", "OpenQASM 2 or 3, or JSON of ketwarp or QClojure; - is standard input",
          /*required=*/true};
}

OptionSpec json_option() { return {"--json", "", "Print one JSON object"}; }

OptionSpec hamiltonian_option() {
  return {"--hamiltonian", "OBS", "Pauli or OpenFermion text, a Qiskit list or an FCIDUMP, or its file",
          /*required=*/true};
}

Command with_backend_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--backend", "NAME", "auto (default), gpu, cpu or reference"},
       {"--precision", "NAME", "double (default) or single"},
       {"--device", "N", "Which GPU (default 0)"},
       {"--threads", "N", "How many CPU threads (default: all)"},
       {"--compile", "WHEN", "Compile GPU passes: auto (default), never or always"},
       {"--distribute", "WHAT", "What MPI ranks share out: auto (default), state or batch"},
       {"--seed", "S", "Seed of random choices (default: drawn and reported)"},
       json_option()});
  // A command that declares it takes it all the same.
  command.unsupported.emplace_back("--plot");
  return command;
}

Command with_simulation_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{.name = "--param", .value = "NAME=VALUE", .help = "Bind a parameter", .repeatable = true},
       {"--params", "FILE", "Bind from a JSON object or list, or the JSON of vqe"},
       include_path_option()});
  return with_backend_options(std::move(command));
}

JsonWriter start_json(int qubits, Backend backend, double seconds) {
  JsonWriter json;
  json.key("format").integer(1);
  json.key("qubits").integer(qubits);
  json.key("backend").string(to_string(backend));
  json.key("seconds").number(seconds);
  return json;
}

Simulation::Simulation(const Arguments& arguments, Console& console, const std::string& circuit_option)
    : arguments_(arguments),
      console_(console),
      options_(read_options(arguments, console)),
      seed_(arguments.integer("--seed", 0, std::numeric_limits<std::uint64_t>::max())),
      circuit_(arguments.has(circuit_option) ? load_circuit(arguments, circuit_option) : Circuit(1)) {
  for (const std::string& warning : circuit_.warnings()) console.warn(warning);
}

void Simulation::widen_empty_circuit(int qubits) {
  if (qubits > circuit_.qubits()) circuit_ = Circuit(qubits);
}

std::vector<double> Simulation::parameters() const { return load_parameters(arguments_, circuit_); }

std::vector<PauliSum> Simulation::observables(const std::string& option) const {
  std::vector<PauliSum> observables;
  for (const std::string& argument : arguments_.all(option)) {
    observables.push_back(load_observable(argument, circuit_.qubits()));
  }
  return observables;
}

std::uint64_t Simulation::seed() {
  // 32 bits: short to type, and exact in JSON readers that know only doubles.
  if (!seed_) {
    const std::uint64_t drawn = std::random_device()();
    seed_ = job_ranks() != nullptr ? detail::gather_each(*job_ranks(), drawn).front() : drawn;
  }
  return *seed_;
}

void Simulation::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) console_.warn("ketwarp: warning: " + warning);
}

JsonWriter Simulation::start_json(Backend backend) const {
  JsonWriter json = cli::start_json(circuit_.qubits(), backend, stopwatch_.seconds());
  json.key("precision").string(is_single_precision() ? "single" : "double");
  if (const int ranks = detail::rank_count(options_); ranks > 1) json.key("ranks").integer(ranks);
  if (seed_) json.key("seed").integer(*seed_);
  return json;
}

void Simulation::write_by_name(JsonWriter& json, std::span<const double> values) const {
  json.open_object();
  for (std::size_t i = 0; i < values.size(); ++i) json.key(circuit_.parameter_names()[i]).number(values[i]);
  json.close();
}

void Simulation::print_text(const std::string& body, Backend backend) const {
  const int ranks = detail::rank_count(options_);
  console_.print(fmt::format(
      "{}\n{}, {} back end{}, {} precision{}, {}\n", body, format_count(circuit_.qubits(), "qubit"),
      to_string(backend), ranks > 1 ? fmt::format(" on {} ranks", ranks) : "",
      is_single_precision() ? "single" : "double", seed_ ? fmt::format(", seed {}", *seed_) : "",
      format_seconds(stopwatch_.seconds())));
}

}  // namespace ketwarp::cli
