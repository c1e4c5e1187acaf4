#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <ketwarp/lanczos.hpp>

#include "circuits/text/characters.hpp"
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
      .qubits = simulation.circuit().qubits(),
      .electrons = read_electrons(arguments, hamiltonian.electrons, hamiltonian.qubits),
      .tolerance = arguments.positive("--tolerance"),
      .seed = simulation.seed()};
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
  if (search.electrons) json.key("electrons").integer(*search.electrons);
  json.key("levels").open_list();
  for (const Eigenstate& level : levels) {
    json.open_object();
    json.key("energy").number(level.energy);
    json.key("residual").number(level.residual);
    json.key("converged").boolean(level.converged);
    json.key("products").integer(level.products);
    json.close();
  }
  return json.finish();
}

std::string as_text(const LanczosOptions& search, const std::vector<Eigenstate>& levels) {
  Table table({"level", "energy", "residual", "products", "converged"}, {0, 1, 2, 3});
  for (std::size_t i = 0; i < levels.size(); ++i) {
    table.add({std::to_string(i), format_value(levels[i].energy), fmt::format("{:.1e}", levels[i].residual),
               std::to_string(levels[i].products), levels[i].converged ? "yes" : "no"});
  }
  if (!search.electrons) return table.render();
  return table.render() +
         fmt::format("Among the states with {}.\n", detail::counted(*search.electrons, "electron"));
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const Hamiltonian hamiltonian = load_hamiltonian(arguments.text("--hamiltonian"));
  simulation.widen_empty_circuit(hamiltonian.qubits);
  const LanczosOptions search = read_search(arguments, hamiltonian, simulation);
  const std::vector<Eigenstate> levels = lowest_eigenstates(hamiltonian.sum, search, simulation.options());
  const State& ground = levels.front().state;
  simulation.warn(ground.warnings());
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
  return with_backend_options(
      {.name = "exact",
       .summary = "Find a Hamiltonian's lowest eigenvalues by Lanczos iteration",
       .options =
           {hamiltonian_option(),
            {"--electrons", "N", "Keep to states with N ones; default: an FCIDUMP's number, or any"},
            {"--count", "K", "How many eigenvalues (default 1)"},
            {"--tolerance", "T", "Residual, relative to the size of H (default 1e-10; 1e-5 in single)"},
            {"--max-products", "N",
             fmt::format("Products with H for each eigenvalue (default {})", LanczosOptions().max_products)}},
       .examples = "  ketwarp exact --hamiltonian examples/lih.fcidump\n"
                   "  ketwarp exact --hamiltonian examples/h2.fcidump --electrons 1 --count 4\n"
                   "  ketwarp exact --hamiltonian 'X0 X1 + Y0 Y1 + Z0 Z1' --json\n",
       .run = run});
}

}  // namespace ketwarp::cli
