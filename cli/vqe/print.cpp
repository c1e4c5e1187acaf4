#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "cli/estimation.hpp"
#include "cli/vqe/outcome.hpp"

namespace ketwarp::cli {
namespace {

std::string as_json(const VqeOutcome& outcome, const VqeProblem& problem, const Search& search,
                    const Simulation& simulation) {
  const MinimizeResult& result = outcome.result;
  JsonWriter json = simulation.start_json(outcome.backend);
  const auto write_if_known = [&json](std::string_view key, std::optional<double> value) {
    if (value) json.key(key).number(*value);
  };
  json.key("energy").number(result.energy);
  if (is_sampled(problem.use)) json.key("standard_error").number(result.standard_error);
  if (problem.use.shots > 0) json.key("shots").integer(problem.use.shots);
  if (outcome.exact_energy) {
    json.key("exact_energy").number(*outcome.exact_energy);
    json.key("energy_error").number(result.energy - *outcome.exact_energy);
  }
  if (problem.reference) {
    json.key("reference_energy").number(problem.reference->energy);
    json.key("reference").open_list();
    for (const int qubit : problem.reference->occupied) json.integer(qubit);
    json.close();
  }
  json.key("electrons").number(outcome.electrons.electrons);
  write_if_known("spin_z", outcome.electrons.spin_z);
  write_if_known("spin_squared", outcome.electrons.spin_squared);
  search.write_ending(json, result);
  write_if_known("pool_norm", outcome.pool_norm);
  if (problem.starts > 1) {
    json.key("best_start").integer(result.start + 1);
    json.key("start_energies").numbers(result.start_energies);
  }
  simulation.write_by_name(json.key("parameters"), result.parameters);
  return json.finish();
}

// Without the sign of a rounding error.
std::string six_decimals(double value) { return fmt::format("{:.6f}", std::abs(value) < 5e-7 ? 0.0 : value); }

std::string as_text(const VqeOutcome& outcome, const VqeProblem& problem, const Search& search,
                    const Circuit& circuit) {
  constexpr std::size_t kMostListed = 16;
  const MinimizeResult& result = outcome.result;
  const std::size_t count = result.parameters.size();
  Table table;
  table.add({"energy", format_estimate({result.energy, result.standard_error}, is_sampled(problem.use))});
  if (outcome.exact_energy) {
    const std::string sector = to_string(outcome.electrons.peers);
    table.add(
        {"exact energy", format_value(*outcome.exact_energy) + (sector.empty() ? "" : " with " + sector)});
    table.add({"error", fmt::format("{:.2e}", result.energy - *outcome.exact_energy)});
  }
  if (problem.reference) {
    table.add({"reference", fmt::format("{} on qubits {}", format_value(problem.reference->energy),
                                        fmt::join(problem.reference->occupied, ","))});
  }
  const ElectronReport& measured = outcome.electrons;
  table.add({"electrons", six_decimals(measured.electrons)});
  if (measured.spin_z) {
    table.add(
        {"spin", fmt::format("Sz {}{}", six_decimals(*measured.spin_z),
                             measured.spin_squared ? ", S^2 " + six_decimals(*measured.spin_squared) : "")});
  }
  search.add_ending(table, result);
  if (outcome.pool_norm) table.add({"pool's gradient", fmt::format("{:.2e}", *outcome.pool_norm)});
  if (problem.starts > 1) {
    table.add({"best start", fmt::format("{} of {}; the worst ended at {}", result.start + 1, problem.starts,
                                         six_decimals(std::ranges::max(result.start_energies)))});
  }
  table.add({"parameters", fmt::format("{}{}", count, count > kMostListed ? " (--json lists them)" : "")});
  if (count == 0 || count > kMostListed) return table.render();
  Table parameters({"parameter", "value"}, {1});
  for (std::size_t i = 0; i < count; ++i)
    parameters.add({circuit.parameter_names()[i], format_value(result.parameters[i])});
  return table.render().append("\n").append(parameters.render());
}

}  // namespace

void print_outcome(const VqeOutcome& outcome, const VqeProblem& problem, const Search& search,
                   const Simulation& simulation, Console& console) {
  if (simulation.wants_json()) {
    console.print(as_json(outcome, problem, search, simulation));
  } else {
    simulation.print_text(as_text(outcome, problem, search, simulation.circuit()), outcome.backend);
  }
}

}  // namespace ketwarp::cli
