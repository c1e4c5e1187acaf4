#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <ketwarp/lanczos.hpp>

#include "cli/common_options.hpp"
#include "cli/electrons.hpp"
#include "cli/inputs.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostLevels = 1000;

LanczosOptions read_search(const Arguments& arguments, Simulation& simulation) {
  LanczosOptions search = {
      .count = static_cast<int>(arguments.integer("--count", 1, kMostLevels).value_or(1)),
      .tolerance = arguments.positive("--tolerance"),
      .seed = simulation.seed()};
  search.max_products =
      arguments.integer("--max-products", 1, std::numeric_limits<int>::max()).value_or(search.max_products);
  return search;
}

std::string as_json(JsonWriter json, const ExactResult& found) {
  const std::vector<Eigenstate>& levels = found.levels;
  json.key("energy").number(levels.front().energy);
  json.key("residual").number(levels.front().residual);
  json.key("converged").boolean(found.converged);
  const ElectronSector& sector = found.sector;
  if (sector.electrons) json.key("electrons").integer(*sector.electrons);
  if (sector.spin) json.key("spin").number(*sector.spin);
  if (sector.symmetry) json.key("symmetry").integer(*sector.symmetry);
  json.key("levels").open_list();
  for (const Eigenstate& level : levels) {
    json.open_object();
    json.key("energy").number(level.energy);
    json.key("residual").number(level.residual);
    json.key("converged").boolean(level.converged);
    if (level.spin_squared) json.key("spin_squared").number(*level.spin_squared);
    json.key("products").integer(level.products);
    json.close();
  }
  return json.finish();
}

std::string as_text(const ExactResult& found) {
  const std::vector<Eigenstate>& levels = found.levels;
  const auto row = [&](std::vector<std::string> cells) {
    if (!levels.front().spin_squared) cells.erase(cells.begin() + 2);
    return cells;
  };
  Table table(row({"level", "energy", "S^2", "residual", "products", "converged"}), {0, 1, 2, 3, 4});
  for (std::size_t i = 0; i < levels.size(); ++i) {
    table.add(row({std::to_string(i), format_value(levels[i].energy),
                   fmt::format("{:.4f}", std::abs(levels[i].spin_squared.value_or(0))),
                   fmt::format("{:.1e}", levels[i].residual), std::to_string(levels[i].products),
                   levels[i].converged ? "yes" : "no"}));
  }
  const std::string sector = to_string(found.sector);
  return table.render() + (sector.empty() ? "" : fmt::format("Among the states with {}.\n", sector));
}

ExitStatus run_exact(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const Hamiltonian hamiltonian = load_hamiltonian(arguments.text("--hamiltonian"), arguments, console);
  simulation.widen_empty_circuit(hamiltonian.qubits);
  const SectorRequest request = read_sector(arguments, simulation.circuit().qubits());
  const ExactResult found =
      exact(hamiltonian, request, read_search(arguments, simulation), simulation.options());
  simulation.warn(found.warnings);
  const State& lowest = found.levels.front().state;
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(lowest.backend(), lowest.space()), found));
  } else {
    simulation.print_text(as_text(found), lowest.backend(), lowest.space());
  }
  return ExitStatus::done;
}

}  // namespace

Command exact_command() {
  return with_backend_options(with_electron_options(
      {.name = "exact",
       .summary = "Find a Hamiltonian's lowest eigenvalues",
       .options =
           {hamiltonian_option(),
            {"--spin-squared", "X", "Only levels with this s (s + 1), such as 0 for singlets"},
            {"--count", "K", "How many eigenvalues (default 1)"},
            {"--tolerance", "T", "Residual, relative to the size of H (default 1e-10; 1e-5 in single)"},
            {"--max-products", "N",
             fmt::format("Products with H for each eigenvalue (default {})", LanczosOptions().max_products)}},
       .examples = "  ketwarp exact --hamiltonian examples/lih.fcidump\n"
                   "  ketwarp exact --hamiltonian examples/h2.fcidump --electrons 1 --count 4\n"
                   "  ketwarp exact --hamiltonian 'X0 X1 + Y0 Y1 + Z0 Z1' --json\n",
       .run = run_exact}));
}

}  // namespace ketwarp::cli
