#include <algorithm>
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

LanczosOptions read_search(const Arguments& arguments, const Hamiltonian& hamiltonian,
                           Simulation& simulation) {
  LanczosOptions search = {
      .count = static_cast<int>(arguments.integer("--count", 1, kMostLevels).value_or(1)),
      .tolerance = arguments.positive("--tolerance"),
      .seed = simulation.seed(),
      .sector = choose_sector(hamiltonian, read_sector(arguments, simulation.circuit().qubits()))};
  search.max_products =
      arguments.integer("--max-products", 1, std::numeric_limits<int>::max()).value_or(search.max_products);
  return search;
}

bool all_converged(const std::vector<Eigenstate>& levels) {
  return std::ranges::all_of(levels, &Eigenstate::converged);
}

std::string as_json(JsonWriter json, const LanczosOptions& search, const std::vector<Eigenstate>& levels) {
  json.key("energy").number(levels.front().energy);
  json.key("residual").number(levels.front().residual);
  json.key("converged").boolean(all_converged(levels));
  const ElectronSector& sector = *search.sector;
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

std::string as_text(const LanczosOptions& search, const std::vector<Eigenstate>& levels) {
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
  const std::string sector = to_string(*search.sector);
  return table.render() + (sector.empty() ? "" : fmt::format("Among the states with {}.\n", sector));
}

void warn_of_mixed_spins(const std::vector<Eigenstate>& levels, const ElectronSector& sector,
                         const Simulation& simulation) {
  constexpr double kSlack = 0.01;
  for (std::size_t i = 0; sector.electrons && i < levels.size(); ++i) {
    if (!levels[i].converged || !levels[i].spin_squared ||
        pure_spin_squared(*levels[i].spin_squared, sector.electrons, kSlack))
      continue;
    simulation.warn(
        {fmt::format("level {} is of mixed spin, since states of different spins have its energy; "
                     "--spin-squared picks one",
                     i)});
    return;
  }
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const Hamiltonian hamiltonian = load_hamiltonian(arguments.text("--hamiltonian"), arguments, console);
  simulation.widen_empty_circuit(hamiltonian.qubits);
  const LanczosOptions search = read_search(arguments, hamiltonian, simulation);
  simulation.warn(search.sector->warnings);
  const std::vector<Eigenstate> levels = lowest_eigenstates(hamiltonian.sum, search, simulation.options());
  const State& ground = levels.front().state;
  simulation.warn(ground.warnings());
  warn_of_mixed_spins(levels, *search.sector, simulation);
  if (!all_converged(levels)) {
    simulation.warn(
        {"not converged: an energy is good only to its residual; raise --max-products or --tolerance"});
  }
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(ground.backend()), search, levels));
  } else {
    simulation.print_text(as_text(search, levels), ground.backend());
  }
  return ExitStatus::done;
}

}  // namespace

Command exact_command() {
  return with_backend_options(with_electron_options(
      {.name = "exact",
       .summary = "Find a Hamiltonian's lowest eigenvalues by Lanczos iteration",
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
       .run = run}));
}

}  // namespace ketwarp::cli
