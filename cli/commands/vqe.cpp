#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <ketwarp/minimize.hpp>

#include "cli/parameters.hpp"
#include "cli/signals.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr double kSinglePrecisionTolerance = 1e-4;

// Draws the bar, and stops at Ctrl-C. The number of iterations is not known in advance, so the bar shows how
// many of the decades from the first derivative down to the tolerance have been covered.
class SearchWatcher {
 public:
  SearchWatcher(Console& console, const MinimizeOptions& options)
      : console_(console),
        tolerance_(options.tolerance),
        limit_(static_cast<double>(options.max_iterations)) {}

  bool operator()(const SearchPoint& point) {
    if (point.iterations == 0) {
      defer_first_interrupt();
      first_derivative_ = *point.largest_derivative;
    } else if (console_.shows_progress()) {
      const double decades =
          std::log(first_derivative_ / *point.largest_derivative) / std::log(first_derivative_ / tolerance_);
      fraction_ = std::max({fraction_, decades, static_cast<double>(point.iterations) / limit_});
      console_.show_progress(
          fraction_, fmt::format("iteration {}  energy {:.8f}  slope {:.1e}", point.iterations, point.energy,
                                 *point.largest_derivative));
    }
    return !interrupted();
  }

 private:
  Console& console_;
  double tolerance_;
  double limit_;
  double first_derivative_ = 0;
  double fraction_ = 0;
};

MinimizeOptions read_search_options(const Arguments& arguments, const Simulation& simulation,
                                    Console& console) {
  MinimizeOptions options;
  if (simulation.is_single_precision()) options.tolerance = kSinglePrecisionTolerance;
  options.tolerance = arguments.tolerance("--tolerance").value_or(options.tolerance);
  options.max_iterations = arguments.integer("--max-iterations", 0, std::numeric_limits<int>::max())
                               .value_or(options.max_iterations);
  if (arguments.has("--optimizer") && arguments.text("--optimizer") != "lbfgs") {
    refuse(
        fmt::format("--optimizer {} is not supported: the only one is lbfgs", arguments.text("--optimizer")));
  }
  options.callback = SearchWatcher(console, options);
  return options;
}

struct Ending {
  const char* name;
  const char* explanation;
};

Ending ending_of(StopReason reason) {
  switch (reason) {
    case StopReason::converged: return {"converged", "yes"};
    case StopReason::iteration_limit: return {"iteration_limit", "no: --max-iterations was reached"};
    case StopReason::callback: return {"interrupted", "no: interrupted"};
    case StopReason::evaluation_limit:
    case StopReason::stalled: break;
  }
  return {"stalled", "no: no step lowers the energy; --tolerance may be below the rounding noise"};
}

std::string as_json(const Simulation& simulation, Backend backend, const MinimizeResult& result) {
  JsonWriter json = simulation.start_json(backend);
  json.key("energy").number(result.energy);
  json.key("converged").boolean(result.converged());
  json.key("stop_reason").string(ending_of(result.reason).name);
  json.key("largest_derivative").number(*result.largest_derivative);
  json.key("iterations").integer(result.iterations);
  json.key("evaluations").integer(result.evaluations);
  simulation.write_by_name(json.key("parameters"), result.parameters);
  return json.finish();
}

std::string as_text(const Circuit& circuit, const MinimizeResult& result) {
  constexpr std::size_t kMostListed = 16;
  const std::size_t count = result.parameters.size();
  Table table;
  table.add({"energy", format_value(result.energy)});
  table.add({"converged", ending_of(result.reason).explanation});
  table.add({"largest derivative", fmt::format("{:.2e}", *result.largest_derivative)});
  table.add({"iterations", std::to_string(result.iterations)});
  table.add({"evaluations", std::to_string(result.evaluations)});
  table.add({"parameters", fmt::format("{}{}", count, count > kMostListed ? " (--json lists them)" : "")});
  if (count == 0 || count > kMostListed) return table.render();
  Table parameters({"parameter", "value"}, {1});
  for (std::size_t i = 0; i < count; ++i)
    parameters.add({circuit.parameter_names()[i], format_value(result.parameters[i])});
  return table.render().append("\n").append(parameters.render());
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console, "--circuit");
  const Circuit& circuit = simulation.circuit();
  const MinimizeOptions search = read_search_options(arguments, simulation, console);
  const PauliSum hamiltonian = simulation.observables("--hamiltonian").front();
  const std::vector<double> start = has_parameters(arguments)
                                        ? simulation.parameters()
                                        : random_angles(circuit.parameter_names().size(), simulation.seed());
  Options options = simulation.options();
  options.progress = nullptr;  // The bar follows the search, not each evaluation.
  const ObjectiveUse use = {
      .evaluations = start.empty() ? 1 : std::min(search.max_iterations + 1, ObjectiveUse().evaluations)};
  Objective objective(circuit, hamiltonian, options, use);
  const MinimizeResult result = minimize(objective, start, search);
  simulation.warn(objective.warnings());
  if (simulation.wants_json()) {
    console.print(as_json(simulation, objective.backend(), result));
  } else {
    simulation.print_text(as_text(circuit, result), objective.backend());
  }
  return interrupted() ? ExitStatus::interrupted : ExitStatus::done;
}

}  // namespace

Command vqe_command() {
  return with_simulation_options(
      {.name = "vqe",
       .summary = "Minimise a Hamiltonian's energy over a circuit's parameters",
       .options = {hamiltonian_option(),
                   {"--circuit", "FILE", "The ansatz; unbound, it starts from random angles",
                    /*required=*/true},
                   {"--optimizer", "NAME", "lbfgs (default)"},
                   {"--max-iterations", "N", fmt::format("Default {}", MinimizeOptions().max_iterations)},
                   {"--tolerance", "T", "Largest derivative left (default 1e-5; 1e-4 in single)"}},
       .unsupported = {"--ansatz", "--electrons", "--starts", "--checkpoint", "--resume", "--log"},
       .examples = "  ketwarp vqe --hamiltonian '3 Z0 + 4 X0 X1' --circuit examples/rotation.qasm\n"
                   "  ketwarp vqe --hamiltonian examples/lih.pauli --circuit examples/lih.hea.qasm\n",
       .run = run});
}

}  // namespace ketwarp::cli
