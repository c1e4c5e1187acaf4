#include <algorithm>
#include <functional>
#include <numeric>

#include <fmt/core.h>

#include <ketwarp/evolution.hpp>
#include <ketwarp/trotter.hpp>

#include "circuits/text/characters.hpp"
#include "cli/common_options.hpp"
#include "cli/inputs.hpp"
#include "cli/output_file.hpp"
#include "cli/plot/plot.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"
#include "simulator/running/whole_job.hpp"

namespace ketwarp::cli {
namespace {

constexpr double kDefaultTolerance = 1e-9;
constexpr double kSinglePrecisionTolerance = 1e-4;
constexpr std::uint64_t kDefaultSteps = 10;
constexpr std::uint64_t kDefaultPlottedSteps = 100;
constexpr std::uint64_t kMostSteps = 1'000'000;
constexpr std::uint64_t kDefaultTrotterSteps = 100;
constexpr std::uint64_t kMostTrotterSteps = 1'000'000'000;
constexpr std::size_t kObservablesInATable = 5;

struct Request {
  double time = 0;
  std::uint64_t steps = 0;  // Reported times.
  double tolerance = 0;
  int trotter_order = 0;            // 0 for Krylov steps.
  std::uint64_t trotter_steps = 0;  // Over the whole time.
};

struct Observable {
  std::string name;
  PauliSum sum;
};

// The first entry is at time 0.
struct Trajectory {
  std::vector<double> times;
  std::vector<std::vector<double>> expectations;
  std::uint64_t products = 0;
  double energy_drift = 0;
};

Request read_request(const Arguments& arguments, const Simulation& simulation) {
  Request request = {.time = parse_real("--time", arguments.text("--time")),
                     .tolerance = arguments.positive("--tolerance")
                                      .value_or(simulation.is_single_precision() ? kSinglePrecisionTolerance
                                                                                 : kDefaultTolerance)};
  const std::optional<std::uint64_t> steps = arguments.integer("--steps", 1, kMostSteps);
  request.steps = steps.value_or(arguments.has("--plot") ? kDefaultPlottedSteps : kDefaultSteps);
  if (!arguments.has("--trotter")) {
    if (arguments.has("--trotter-steps")) refuse("--trotter-steps needs --trotter ORDER");
    return request;
  }
  if (arguments.has("--tolerance")) {
    refuse("--tolerance cannot be used with --trotter, whose accuracy --trotter-steps sets");
  }
  request.trotter_order = arguments.choice<int>("--trotter", {{"1", 1}, {"2", 2}, {"4", 4}});
  request.trotter_steps =
      arguments.integer("--trotter-steps", 1, kMostTrotterSteps).value_or(kDefaultTrotterSteps);
  if (!steps) request.steps = std::gcd(request.steps, request.trotter_steps);
  if (request.trotter_steps % request.steps != 0) {
    refuse(fmt::format("--steps {} must divide --trotter-steps, which is {}", request.steps,
                       request.trotter_steps));
  }
  return request;
}

struct Operators {
  PauliSum hamiltonian;
  std::vector<Observable> observables;
};

// Without a circuit, the state is as wide as the widest of them.
Operators load_operators(const Arguments& arguments, Console& console, Simulation& simulation) {
  Operators operators;
  const auto load = [&](const std::string& argument) {
    if (arguments.has("--circuit")) return simulation.operator_on_circuit(argument).sum;
    Hamiltonian loaded = load_hamiltonian(argument, arguments, console);
    simulation.widen_empty_circuit(loaded.qubits);
    return std::move(loaded.sum);
  };
  operators.hamiltonian = load(arguments.text("--hamiltonian"));
  for (const std::string& argument : arguments.all("--observable"))
    operators.observables.push_back({observable_label(argument), load(argument)});
  return operators;
}

std::vector<Observable> z_of_each_qubit(int qubits) {
  std::vector<Observable> observables;
  // A wider state is refused when it is made.
  for (int qubit = 0; qubit < std::min(qubits, detail::kMaxLoweredQubits); ++qubit) {
    const std::string name = fmt::format("Z{}", qubit);
    observables.push_back({name, parse_pauli_sum(name)});
  }
  return observables;
}

// The errors of the steps add up, and a large observable magnifies them.
double tolerance_of_a_step(const Request& request, const std::vector<Observable>& observables) {
  double sensitivity = 1;
  for (const Observable& each : observables)
    sensitivity = std::max(sensitivity, expectation_sensitivity(each.sum));
  constexpr double kFarBelowRounding = 1e-18;
  return std::max(kFarBelowRounding, request.tolerance / sensitivity / static_cast<double>(request.steps));
}

Circuit trotter_step(const Request& request, const PauliSum& hamiltonian, int qubits) {
  return trotter_circuit(hamiltonian, request.time / static_cast<double>(request.trotter_steps),
                         {.order = request.trotter_order, .qubits = qubits});
}

detail::WholeJob job_of(const Request& request, const Operators& operators, int qubits) {
  detail::WholeJob job;
  if (request.trotter_order == 0) {
    job = detail::evolution_job(operators.hamiltonian, request.time, request.steps);
  } else if (qubits <= detail::kMaxLoweredQubits) {
    job.later = static_cast<double>(request.trotter_steps) *
                detail::work_of(trotter_step(request, operators.hamiltonian, qubits));
  }
  for (const Observable& each : operators.observables)
    job.later += static_cast<double>(request.steps + 1) * detail::work_of(each.sum);
  return job;
}

// Calls `advance` with the number of each interval between two reported times.
Trajectory follow(const State& state, const Request& request, const std::vector<Observable>& observables,
                  const std::function<void(std::uint64_t)>& advance) {
  Trajectory trajectory;
  for (std::uint64_t step = 0; step <= request.steps; ++step) {
    if (step > 0) advance(step - 1);
    const double time = request.time * static_cast<double>(step) / static_cast<double>(request.steps);
    trajectory.times.push_back(step == request.steps ? request.time : time + 0.0);  // Never -0.
    std::vector<double>& values = trajectory.expectations.emplace_back();
    for (const Observable& each : observables) values.push_back(state.expectation(each.sum));
  }
  return trajectory;
}

Trajectory by_krylov_steps(State& state, const Request& request, const Operators& operators,
                           Console& console) {
  const EvolutionOptions options = {.tolerance = tolerance_of_a_step(request, operators.observables)};
  const double interval = request.time / static_cast<double>(request.steps);
  std::uint64_t products = 0;
  Trajectory trajectory = follow(state, request, operators.observables, [&](std::uint64_t step) {
    console.begin_stage(step, request.steps, "Krylov steps");
    products += evolve(state, operators.hamiltonian, interval, options).products;
  });
  trajectory.products = products;
  return trajectory;
}

Trajectory by_trotter_steps(State& state, const Request& request, const Operators& operators,
                            const Simulation& simulation, Console& console) {
  Options options = simulation.options();
  options.backend = state.backend();
  Plan plan(trotter_step(request, operators.hamiltonian, state.qubits()), options);
  const std::uint64_t between_reports = request.trotter_steps / request.steps;
  const double first_energy = state.expectation(operators.hamiltonian);
  Trajectory trajectory = follow(state, request, operators.observables, [&](std::uint64_t step) {
    for (std::uint64_t i = 0; i < between_reports; ++i) {
      console.begin_stage((step * between_reports) + i, request.trotter_steps, "Trotter steps");
      state.apply(plan);
    }
  });
  trajectory.energy_drift = state.expectation(operators.hamiltonian) - first_energy;
  simulation.warn(plan.warnings());
  return trajectory;
}

std::string as_json(JsonWriter json, const Request& request, const std::vector<Observable>& observables,
                    const Trajectory& trajectory) {
  json.key("observables").open_list();
  for (const Observable& each : observables) json.string(each.name);
  json.close();
  json.key("times").numbers(std::span(trajectory.times).subspan(1));
  json.key("expectations").open_list();
  for (std::size_t i = 1; i < trajectory.times.size(); ++i) json.numbers(trajectory.expectations[i]);
  json.close();
  json.key("initial_expectations").numbers(trajectory.expectations.front());
  if (request.trotter_order == 0) {
    json.key("method").string("krylov");
    json.key("tolerance").number(request.tolerance);
    json.key("products").integer(trajectory.products);
  } else {
    json.key("method").string("trotter");
    json.key("trotter_order").integer(request.trotter_order);
    json.key("trotter_steps").integer(request.trotter_steps);
    json.key("energy_drift").number(trajectory.energy_drift);
  }
  return json.finish();
}

std::string describe_method(const Request& request, const Trajectory& trajectory) {
  if (request.trotter_order == 0) {
    return fmt::format("Krylov steps to a tolerance of {:g}, with {}", request.tolerance,
                       detail::counted(trajectory.products, "product"));
  }
  return fmt::format("{} of order {}; the energy drifted by {:.1e}",
                     detail::counted(request.trotter_steps, "Trotter step"), request.trotter_order,
                     trajectory.energy_drift);
}

std::string as_text(const Request& request, const std::vector<Observable>& observables,
                    const Trajectory& trajectory) {
  std::string text;
  for (std::size_t first = 0; first < observables.size(); first += kObservablesInATable) {
    const std::size_t end = std::min(first + kObservablesInATable, observables.size());
    std::vector<std::string> headings = {"time"};
    for (std::size_t i = first; i < end; ++i) headings.push_back(observables[i].name);
    std::vector<std::size_t> every_column(headings.size());
    std::iota(every_column.begin(), every_column.end(), 0);
    Table table(headings, every_column);
    for (std::size_t step = 0; step < trajectory.times.size(); ++step) {
      std::vector<std::string> row = {fmt::format("{:.9g}", trajectory.times[step])};
      for (std::size_t i = first; i < end; ++i) row.push_back(format_value(trajectory.expectations[step][i]));
      table.add(std::move(row));
    }
    text.append(table.render()).append("\n");
  }
  return text.append(describe_method(request, trajectory)).append(".\n");
}

Plot as_plot(const std::string& hamiltonian, const std::vector<Observable>& observables,
             const Trajectory& trajectory) {
  Plot plot = {
      .title = "Evolution under " + observable_label(hamiltonian), .x = {"time"}, .y = {"expectation value"}};
  for (std::size_t i = 0; i < observables.size(); ++i) {
    Series& series = plot.series.emplace_back(Series{.name = observables[i].name});
    for (std::size_t step = 0; step < trajectory.times.size(); ++step)
      series.points.push_back({trajectory.times[step], trajectory.expectations[step][i]});
  }
  return plot;
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console, "--circuit");
  const Request request = read_request(arguments, simulation);
  const std::optional<OutputFile> plot = plot_file(arguments);
  Operators operators = load_operators(arguments, console, simulation);
  const int qubits = simulation.circuit().qubits();
  if (operators.observables.empty()) operators.observables = z_of_each_qubit(qubits);
  State state = detail::begin_job(job_of(request, operators, qubits), simulation.circuit(),
                                  simulation.parameters(), simulation.options());
  const Trajectory trajectory = request.trotter_order == 0
                                    ? by_krylov_steps(state, request, operators, console)
                                    : by_trotter_steps(state, request, operators, simulation, console);
  simulation.warn(state.warnings());
  if (simulation.wants_json()) {
    console.print(
        as_json(simulation.start_json(state.backend()), request, operators.observables, trajectory));
  } else {
    simulation.print_text(as_text(request, operators.observables, trajectory), state.backend());
  }
  if (plot) plot->write(to_svg(as_plot(arguments.text("--hamiltonian"), operators.observables, trajectory)));
  return ExitStatus::done;
}

}  // namespace

Command evolve_command() {
  return with_simulation_options(
      {.name = "evolve",
       .summary = "Follow expectation values as a state evolves under a Hamiltonian",
       .options = {hamiltonian_option(),
                   {"--time", "T", "Apply exp(-iHT); T may be negative", /*required=*/true},
                   {"--circuit", "FILE", "Prepares the state (default: |0...0>)"},
                   {.name = "--observable",
                    .value = "OBS",
                    .help = "What to follow; by default Z on each qubit",
                    .repeatable = true},
                   {"--steps", "N", "How many times to report (default 10; 100 with --plot)"},
                   {"--tolerance", "E", "Error of an expectation (default 1e-9; 1e-4 in single)"},
                   {"--trotter", "ORDER", "Trotter steps of order 1, 2 or 4 in place of Krylov steps"},
                   {"--trotter-steps", "N", "How many, over the whole time (default 100)"},
                   {"--plot", "FILE.svg", "Draw the expectation values against time"}},
       .examples =
           "  ketwarp evolve --hamiltonian 'Z0 Z1 + X0 + X1' --time 2 --observable Z0\n"
           "  ketwarp evolve --hamiltonian 'Z0 + X1' --circuit examples/bell.qasm --time 1 --trotter 2\n",
       .run = run});
}

}  // namespace ketwarp::cli
