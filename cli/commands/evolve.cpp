#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include <ketwarp/evolution.hpp>

#include "circuits/text/characters.hpp"
#include "cli/common_options.hpp"
#include "cli/inputs.hpp"
#include "cli/output_file.hpp"
#include "cli/plot/plot.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kPlottedSteps = 100;
constexpr std::uint64_t kMostSteps = 1'000'000;
constexpr std::uint64_t kMostTrotterSteps = 1'000'000'000;
constexpr std::size_t kObservablesInATable = 5;

using Names = std::vector<std::string>;

TimeSeriesOptions read_times(const Arguments& arguments) {
  TimeSeriesOptions settings = {.steps = arguments.integer("--steps", 1, kMostSteps),
                                .tolerance = arguments.positive("--tolerance"),
                                .imaginary = arguments.has("--imaginary")};
  if (arguments.has("--trotter")) {
    if (settings.tolerance)
      refuse("--tolerance cannot be used with --trotter, whose accuracy --trotter-steps sets");
    settings.trotter_order = arguments.choice<int>("--trotter", {{"1", 1}, {"2", 2}, {"4", 4}});
  } else if (arguments.has("--trotter-steps")) {
    refuse("--trotter-steps needs --trotter ORDER");
  }
  settings.trotter_steps =
      arguments.integer("--trotter-steps", 1, kMostTrotterSteps).value_or(settings.trotter_steps);
  if (!settings.steps && arguments.has("--plot"))
    settings.steps =
        settings.trotter_order == 0 ? kPlottedSteps : std::gcd(kPlottedSteps, settings.trotter_steps);
  return settings;
}

// Without a circuit, the state is as wide as the widest operator.
PauliSum load_operator(const std::string& argument, const Arguments& arguments, Console& console,
                       Simulation& simulation) {
  if (arguments.has("--circuit")) return simulation.observable(argument);
  Hamiltonian loaded = load_hamiltonian(argument, arguments, console);
  simulation.widen_empty_circuit(loaded.qubits);
  return std::move(loaded.sum);
}

Names names_of_columns(const Arguments& arguments, const TimeSeries& series) {
  const Names given = arguments.all("--observable");
  Names names(series.expectations.front().size());
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = given.empty() ? fmt::format("Z{}", i) : observable_label(given[i]);
  return names;
}

std::string as_json(JsonWriter json, const TimeSeriesOptions& settings, const Names& observables,
                    const TimeSeries& found) {
  json.key("observables").open_list();
  for (const std::string& name : observables) json.string(name);
  json.close();
  json.key("times").numbers(std::span(found.times).subspan(1));
  json.key("expectations").open_list();
  for (std::size_t i = 1; i < found.times.size(); ++i) json.numbers(found.expectations[i]);
  json.close();
  json.key("initial_expectations").numbers(found.expectations.front());
  if (settings.trotter_order == 0) {
    json.key("method").string(settings.drives.empty() ? "krylov" : "extrapolation");
    json.key("tolerance").number(found.tolerance);
    json.key("products").integer(found.products);
  } else {
    json.key("method").string("trotter");
    json.key("trotter_order").integer(settings.trotter_order);
    json.key("trotter_steps").integer(settings.trotter_steps);
    json.key("energy_drift").number(found.energy_drift);
  }
  return json.finish();
}

std::string describe_method(const TimeSeriesOptions& settings, const TimeSeries& found) {
  if (settings.trotter_order == 0) {
    return fmt::format("{} steps to a tolerance of {:g}, with {}",
                       settings.drives.empty() ? "Krylov" : "Extrapolated", found.tolerance,
                       detail::counted(found.products, "product"));
  }
  return fmt::format("{} of order {}; the energy drifted by {:.1e}",
                     detail::counted(settings.trotter_steps, "Trotter step"), settings.trotter_order,
                     found.energy_drift);
}

std::string as_text(const TimeSeriesOptions& settings, const Names& observables, const TimeSeries& found) {
  std::string text;
  for (std::size_t first = 0; first < observables.size(); first += kObservablesInATable) {
    const std::size_t end = std::min(first + kObservablesInATable, observables.size());
    std::vector<std::string> headings = {"time"};
    for (std::size_t i = first; i < end; ++i) headings.push_back(observables[i]);
    std::vector<std::size_t> every_column(headings.size());
    std::iota(every_column.begin(), every_column.end(), 0);
    Table table(headings, every_column);
    for (std::size_t step = 0; step < found.times.size(); ++step) {
      std::vector<std::string> row = {fmt::format("{:.9g}", found.times[step])};
      for (std::size_t i = first; i < end; ++i) row.push_back(format_value(found.expectations[step][i]));
      table.add(std::move(row));
    }
    text.append(table.render()).append("\n");
  }
  return text.append(describe_method(settings, found)).append(".\n");
}

Plot as_plot(const std::string& hamiltonian, const Names& observables, const TimeSeries& found) {
  Plot plot = {
      .title = "Evolution under " + observable_label(hamiltonian), .x = {"time"}, .y = {"expectation value"}};
  for (std::size_t i = 0; i < observables.size(); ++i) {
    Series& series = plot.series.emplace_back(Series{.name = observables[i]});
    for (std::size_t step = 0; step < found.times.size(); ++step)
      series.points.push_back({found.times[step], found.expectations[step][i]});
  }
  return plot;
}

ExitStatus run_evolve(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console, "--circuit");
  const double time = parse_real("--time", arguments.text("--time"));
  TimeSeriesOptions settings = read_times(arguments);
  const std::optional<OutputFile> plot = plot_file(arguments);
  const PauliSum hamiltonian = load_operator(arguments.text("--hamiltonian"), arguments, console, simulation);
  for (const std::string& argument : arguments.all("--observable"))
    settings.observables.push_back(load_operator(argument, arguments, console, simulation));
  const Names drives = arguments.all("--drive");
  const Names formulas = arguments.all("--by");
  if (drives.size() != formulas.size()) refuse("each --drive OBS needs one --by FORMULA");
  for (std::size_t k = 0; k < drives.size(); ++k)
    settings.drives.push_back(
        {load_operator(drives[k], arguments, console, simulation), parse_time_function(formulas[k])});
  console.set_progress_note(settings.trotter_order == 0 ? "Krylov steps" : "Trotter steps");
  const TimeSeries found = evolve(simulation.circuit(), simulation.parameters(), hamiltonian, time, settings,
                                  simulation.options());
  simulation.warn(found.warnings);
  const Names names = names_of_columns(arguments, found);
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(found.backend, found.space), settings, names, found));
  } else {
    simulation.print_text(as_text(settings, names, found), found.backend, found.space);
  }
  if (plot) plot->write(to_svg(as_plot(arguments.text("--hamiltonian"), names, found)));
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
                   {.name = "--drive",
                    .value = "OBS",
                    .help = "A part of H that changes with time",
                    .repeatable = true},
                   {.name = "--by",
                    .value = "FORMULA",
                    .help = "Its coefficient, such as 'sin(0.8 * t)'",
                    .repeatable = true},
                   {"--imaginary", "", "Apply exp(-HT) instead, and normalise"},
                   {"--steps", "N", "How many times to report (default 10; 100 with --plot)"},
                   {"--tolerance", "E", "Error of an expectation (default 1e-9; 1e-4 in single)"},
                   {"--trotter", "ORDER", "Trotter steps of order 1, 2 or 4 in place of Krylov steps"},
                   {"--trotter-steps", "N", "How many, over the whole time (default 100)"},
                   {"--plot", "FILE.svg", "Draw the expectation values against time"}},
       .examples =
           "  ketwarp evolve --hamiltonian 'Z0 Z1 + X0 + X1' --time 2 --observable Z0\n"
           "  ketwarp evolve --hamiltonian 'Z0 + X1' --circuit examples/bell.qasm --time 1 --trotter 2\n",
       .run = run_evolve});
}

}  // namespace ketwarp::cli
