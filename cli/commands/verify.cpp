#include <ketwarp/verify.hpp>

#include <fmt/core.h>

#include "cli/common_options.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

std::string as_json(JsonWriter json, const Verification& result, double tolerance, bool agrees) {
  json.key("agrees").boolean(agrees);
  json.key("tolerance").number(tolerance);
  json.key("max_error").number(result.max_error);
  json.key("fidelity").number(result.fidelity);
  json.key("state_error").number(result.state_error);
  if (result.value_error) json.key("value_error").number(*result.value_error);
  if (result.gradient_error) json.key("gradient_error").number(*result.gradient_error);
  return json.finish();
}

std::string as_text(const Verification& result, double tolerance, bool agrees) {
  Table table;
  table.add({"amplitude error", fmt::format("{:.2e}", result.state_error)});
  if (result.value_error) table.add({"value error", fmt::format("{:.2e}", *result.value_error)});
  if (result.gradient_error) table.add({"gradient error", fmt::format("{:.2e}", *result.gradient_error)});
  table.add({"fidelity", format_value(result.fidelity)});
  table.add({"result",
             fmt::format("{} {:g}",
                         agrees ? "agrees with the reference to" : "DIFFERS from the reference by more than",
                         tolerance)});
  return table.render();
}

ExitStatus run_verify(const Arguments& arguments, Console& console) {
  const Simulation simulation(arguments, console);
  const std::optional asked = arguments.tolerance("--tolerance");
  const std::vector<PauliSum> observables = simulation.observables("--observable");
  const Verification result =
      verify(simulation.circuit(), simulation.parameters(), observables, simulation.options());
  const double tolerance = asked.value_or(result.tolerance);
  const bool agrees = result.max_error <= tolerance;
  simulation.warn(result.warnings);
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(result.backend, result.space), result, tolerance, agrees));
  } else {
    simulation.print_text(as_text(result, tolerance, agrees), result.backend, result.space);
  }
  return agrees ? ExitStatus::done : ExitStatus::difference;
}

}  // namespace

Command verify_command() {
  return with_simulation_options(
      {.name = "verify",
       .summary = "Compare a back end with the reference; exit 1 if they differ",
       .options = {circuit_argument(),
                   {.name = "--observable",
                    .value = "OBS",
                    .help = "Also compare its value and gradient",
                    .repeatable = true},
                   {"--tolerance", "T", "Largest error allowed (default 1e-10; 1e-5 in single)"}},
       .examples = "  ketwarp verify examples/bell.qasm --backend cpu --observable 'X0 X1'\n",
       .run = run_verify});
}

}  // namespace ketwarp::cli
