#include "cli/vqe/print.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <ketwarp/convert.hpp>

#include "cli/estimation.hpp"

namespace ketwarp::cli {
namespace {

std::string as_json(const VqeResult& result, const VqeProblem& problem, const Search& search,
                    const Simulation& simulation) {
  JsonWriter json = simulation.start_json(result.backend, result.space);
  const auto write_if_known = [&json](std::string_view key, std::optional<double> value) {
    if (value) json.key(key).number(*value);
  };
  json.key("energy").number(result.energy);
  if (result.shots > 0) json.key("standard_error").number(result.standard_error);
  if (result.shots > 0) json.key("shots").integer(result.shots);
  if (result.exact_energy) {
    json.key("exact_energy").number(*result.exact_energy);
    json.key("energy_error").number(result.energy - *result.exact_energy);
  }
  if (problem.reference) {
    json.key("reference_energy").number(problem.reference->energy);
    json.key("reference").open_list();
    for (const int qubit : problem.reference->occupied) json.integer(qubit);
    json.close();
  }
  json.key("electrons").number(result.electrons.electrons);
  write_if_known("spin_z", result.electrons.spin_z);
  write_if_known("spin_squared", result.electrons.spin_squared);
  search.write_ending(json, result);
  if (!result.lower_energies.empty()) json.key("lower_energies").numbers(result.lower_energies);
  if (problem.ansatz) json.key("cx_count").integer(count_cx(result.circuit));
  write_if_known("pool_norm", result.pool_norm);
  if (result.start_energies.size() > 1) {
    json.key("best_start").integer(result.start + 1);
    json.key("start_energies").numbers(result.start_energies);
  }
  simulation.write_by_name(json.key("parameters"), result.parameters);
  return json.finish();
}

// Without the sign of a rounding error.
std::string six_decimals(double value) { return fmt::format("{:.6f}", std::abs(value) < 5e-7 ? 0.0 : value); }

std::string as_text(const VqeResult& result, const VqeProblem& problem, const Search& search,
                    const Circuit& circuit) {
  constexpr std::size_t kMostListed = 16;
  const std::size_t count = result.parameters.size();
  Table table;
  table.add({"energy", format_estimate({result.energy, result.standard_error}, result.shots > 0)});
  for (std::size_t level = 0; level < result.lower_energies.size(); ++level)
    table.add({fmt::format("level {}", level), format_value(result.lower_energies[level])});
  if (result.exact_energy) {
    const std::string sector = to_string(result.electrons.peers);
    table.add(
        {"exact energy", format_value(*result.exact_energy) + (sector.empty() ? "" : " with " + sector)});
    table.add({"error", fmt::format("{:.2e}", result.energy - *result.exact_energy)});
  }
  if (problem.reference) {
    table.add({"reference", fmt::format("{} on qubits {}", format_value(problem.reference->energy),
                                        fmt::join(problem.reference->occupied, ","))});
  }
  const ElectronReport& measured = result.electrons;
  table.add({"electrons", six_decimals(measured.electrons)});
  if (measured.spin_z) {
    table.add(
        {"spin", fmt::format("Sz {}{}", six_decimals(*measured.spin_z),
                             measured.spin_squared ? ", S^2 " + six_decimals(*measured.spin_squared) : "")});
  }
  search.add_ending(table, result);
  if (result.pool_norm) table.add({"pool's gradient", fmt::format("{:.2e}", *result.pool_norm)});
  if (result.start_energies.size() > 1) {
    table.add({"best start",
               fmt::format("{} of {}; the worst ended at {}", result.start + 1, result.start_energies.size(),
                           six_decimals(std::ranges::max(result.start_energies)))});
  }
  if (problem.ansatz) table.add({"cx gates", std::to_string(count_cx(circuit))});
  table.add({"parameters", fmt::format("{}{}", count, count > kMostListed ? " (--json lists them)" : "")});
  if (count == 0 || count > kMostListed) return table.render();
  Table parameters({"parameter", "value"}, {1});
  for (std::size_t i = 0; i < count; ++i)
    parameters.add({circuit.parameter_names()[i], format_value(result.parameters[i])});
  return table.render().append("\n").append(parameters.render());
}

}  // namespace

void print_vqe(const VqeResult& result, const VqeProblem& problem, const Search& search,
               const Simulation& simulation, Console& console) {
  if (simulation.wants_json()) {
    console.print(as_json(result, problem, search, simulation));
  } else {
    simulation.print_text(as_text(result, problem, search, simulation.circuit()), result.backend,
                          result.space);
  }
}

}  // namespace ketwarp::cli
