#include "cli/simulation.hpp"

#include <limits>

#include <fmt/core.h>

#include <ketwarp/chemistry.hpp>

#include "circuits/text/characters.hpp"
#include "cli/circuit_input.hpp"
#include "cli/common_options.hpp"
#include "cli/inputs.hpp"
#include "cli/job.hpp"
#include "cli/parameters.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {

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
      options_(read_backend_options(arguments, console)),
      seed_(arguments.integer("--seed", 0, std::numeric_limits<std::uint64_t>::max())),
      circuit_(arguments.has(circuit_option) ? load_circuit(arguments, circuit_option) : Circuit(1)) {
  for (const std::string& warning : circuit_.warnings()) console.warn(warning);
}

void Simulation::widen_empty_circuit(int qubits) {
  if (qubits > circuit_.qubits()) circuit_ = Circuit(qubits);
}

std::vector<double> Simulation::parameters() const { return load_parameters(arguments_, circuit_); }

Hamiltonian Simulation::operator_on_circuit(const std::string& argument, std::string_view role) const {
  Hamiltonian loaded = load_hamiltonian(argument, arguments_, console_);
  if (loaded.qubits > circuit_.qubits()) {
    refuse(fmt::format("the {} '{}' acts on qubit {}, but the circuit has {}, numbered from 0", role,
                       observable_label(argument), loaded.qubits - 1,
                       detail::counted(circuit_.qubits(), "qubit")));
  }
  return loaded;
}

PauliSum Simulation::observable(const std::string& argument) const {
  Hamiltonian loaded = operator_on_circuit(argument, "observable");
  Options quiet = options_;
  quiet.progress = nullptr;
  if (const std::optional warning = check_spin_order(circuit_, loaded, quiet)) warn({*warning});
  return std::move(loaded.sum);
}

std::vector<PauliSum> Simulation::observables(const std::string& option) const {
  std::vector<PauliSum> observables;
  for (const std::string& argument : arguments_.all(option)) {
    observables.push_back(observable(argument));
  }
  return observables;
}

std::uint64_t Simulation::seed() {
  if (!seed_) seed_ = draw_seed(options_);
  return *seed_;
}

void Simulation::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) console_.warn("ketwarp: warning: " + warning);
}

JsonWriter Simulation::start_json(Backend backend, Space space) const {
  JsonWriter json = cli::start_json(circuit_.qubits(), backend, stopwatch_.seconds());
  json.key("precision").string(is_single_precision() ? "single" : "double");
  json.key("space").string(to_string(space));
  if (const int ranks = detail::rank_count(options_); ranks > 1) json.key("ranks").integer(ranks);
  if (seed_) json.key("seed").integer(*seed_);
  return json;
}

void Simulation::write_by_name(JsonWriter& json, std::span<const double> values) const {
  json.open_object();
  for (std::size_t i = 0; i < values.size(); ++i) json.key(circuit_.parameter_names()[i]).number(values[i]);
  json.close();
}

void Simulation::print_text(const std::string& body, Backend backend, Space space) const {
  const int ranks = detail::rank_count(options_);
  console_.print(fmt::format(
      "{}\n{}{}, {} back end{}, {} precision{}, {}\n", body, detail::counted(circuit_.qubits(), "qubit"),
      space == Space::sector ? " in a sector" : "", to_string(backend),
      ranks > 1 ? fmt::format(" on {} ranks", ranks) : "", is_single_precision() ? "single" : "double",
      seed_ ? fmt::format(", seed {}", *seed_) : "", format_seconds(stopwatch_.seconds())));
}

}  // namespace ketwarp::cli
