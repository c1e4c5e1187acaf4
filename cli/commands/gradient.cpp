#include <ketwarp/objective.hpp>

#include "cli/common_options.hpp"
#include "cli/estimation.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

std::string as_text(const Circuit& circuit, std::span<const double> parameters, const std::string& value,
                    std::span<const double> gradient) {
  Table summary;
  summary.add({"value", value});
  if (gradient.empty()) return summary.render() + "The circuit has no parameters.\n";
  Table table({"parameter", "at", "derivative"}, {1, 2});
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    table.add({circuit.parameter_names()[i], format_value(parameters[i]), format_value(gradient[i])});
  }
  return table.render().append("\n").append(summary.render());
}

ExitStatus run_gradient(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const PauliSum observable = simulation.observables("--observable").front();
  const std::vector<double> parameters = simulation.parameters();
  EvaluationOptions use = read_estimation(arguments, simulation.circuit());
  use.evaluations = 1;
  if (is_sampled(use)) use.seed = simulation.seed();
  Objective objective(simulation.circuit(), observable, simulation.options(), use);
  std::vector<double> gradient(parameters.size());
  Estimate estimate = {objective.value_and_gradient(parameters, gradient)};
  if (is_sampled(use)) estimate = objective.estimate(parameters);
  simulation.warn(objective.warnings());
  if (simulation.wants_json()) {
    JsonWriter json = simulation.start_json(objective.backend(), objective.space());
    json.key("value").number(estimate.value);
    if (is_sampled(use)) json.key("standard_error").number(estimate.standard_error);
    if (use.shots > 0) json.key("shots").integer(use.shots);
    simulation.write_by_name(json.key("gradient"), gradient);
    console.print(json.finish());
  } else {
    const std::string value = format_estimate(estimate, is_sampled(use));
    simulation.print_text(as_text(simulation.circuit(), parameters, value, gradient), objective.backend(),
                          objective.space());
  }
  return ExitStatus::done;
}

}  // namespace

Command gradient_command() {
  return with_simulation_options(with_estimation_options(
      {.name = "gradient",
       .summary = "Compute an expectation value and its derivative by every parameter",
       .options = {circuit_argument(),
                   {"--observable", "OBS", "Pauli text, or a Hamiltonian's file", /*required=*/true}},
       .examples =
           "  ketwarp gradient examples/rotation.qasm --observable Z1 --param theta=0.5\n"
           "  ketwarp gradient examples/rotation.qasm --observable Z1 --param theta=0.5 --shots 1000\n",
       .run = run_gradient}));
}

}  // namespace ketwarp::cli
