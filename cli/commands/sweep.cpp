#include <fmt/core.h>

#include <ketwarp/batch.hpp>

#include "cli/common_options.hpp"
#include "cli/csv_writer.hpp"
#include "cli/estimation.hpp"
#include "cli/inputs.hpp"
#include "cli/points.hpp"
#include "cli/simulation.hpp"

namespace ketwarp::cli {
namespace {

// Each has a row for each point, or is empty if it was not asked for.
struct Results {
  std::vector<double> values;
  std::vector<double> standard_errors;
  std::vector<double> gradients;
};

// The `index`th of `count` equal parts.
std::span<const double> part(std::span<const double> all, std::size_t index, std::size_t count) {
  return all.subspan(index * (all.size() / count), all.size() / count);
}

Results evaluate(Batch& batch, const Points& points, const EvaluationOptions& use) {
  Results results{.values = std::vector<double>(points.table.rows() * batch.observable_count())};
  if (use.gradient) {
    results.gradients.resize(results.values.size() * batch.parameter_count());
    batch.jacobians(points.values, results.values, results.gradients);
  }
  if (is_sampled(use)) results.standard_errors.resize(results.values.size());
  if (is_sampled(use) || !use.gradient) batch.values(points.values, results.values, results.standard_errors);
  return results;
}

void print_csv(const Points& points, const std::vector<std::string>& parameters,
               const std::vector<std::string>& observables, const Results& results, Console& console) {
  CsvWriter csv(console);
  for (std::size_t c = 0; c < points.table.columns(); ++c)
    csv.text(points.parameter_of[c] ? parameters[*points.parameter_of[c]] : points.label_name(c));
  std::vector<std::string> headings;
  for (const std::string& observable : observables)
    csv.text(headings.emplace_back(fmt::format("<{}>", observable_label(observable))));
  for (std::size_t i = 0; i < headings.size() && !results.standard_errors.empty(); ++i)
    csv.text("standard error " + headings[i]);
  for (std::size_t i = 0; i < headings.size() && !results.gradients.empty(); ++i) {
    for (const std::string& parameter : parameters) csv.text(fmt::format("d{}/d{}", headings[i], parameter));
  }
  csv.end_row();

  const std::size_t rows = points.table.rows();
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t c = 0; c < points.table.columns(); ++c) {
      if (const std::optional<std::size_t> parameter = points.parameter_of[c]) {
        csv.numbers(part(points.values, row, rows).subspan(*parameter, 1));
      } else {
        csv.text(points.table.text(row, c));
      }
    }
    for (const auto* numbers : {&results.values, &results.standard_errors, &results.gradients})
      csv.numbers(part(*numbers, row, rows));
    csv.end_row();
  }
  csv.finish();
}

void write_rows(JsonWriter& json, std::span<const double> numbers, std::size_t rows) {
  json.open_list();
  for (std::size_t row = 0; row < rows; ++row) json.numbers(part(numbers, row, rows));
  json.close();
}

void write_labels(JsonWriter& json, const Points& points) {
  json.open_list();
  for (std::size_t c = 0; c < points.table.columns(); ++c) {
    if (points.parameter_of[c]) continue;
    json.open_object().key("name").string(points.label_name(c)).key("values").open_list();
    for (std::size_t row = 0; row < points.table.rows(); ++row) json.string(points.table.text(row, c));
    json.close().close();
  }
  json.close();
}

void write_results(JsonWriter& json, const Simulation& simulation, const Points& points,
                   const Results& results) {
  const std::size_t rows = points.table.rows();
  const std::size_t observables = results.values.size() / rows;
  write_rows(json.key("expectations"), results.values, rows);
  if (!results.standard_errors.empty())
    write_rows(json.key("standard_errors"), results.standard_errors, rows);
  write_labels(json.key("labels"), points);
  if (results.gradients.empty()) return;
  json.key("gradients").open_list();
  for (std::size_t row = 0; row < rows; ++row) {
    json.open_list();
    for (std::size_t i = 0; i < observables; ++i)
      simulation.write_by_name(json, part(part(results.gradients, row, rows), i, observables));
    json.close();
  }
  json.close();
}

ExitStatus run_sweep(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const Circuit& circuit = simulation.circuit();
  const std::vector<PauliSum> observables = simulation.observables("--observable");
  const Points points = std::move(load_points({arguments.text("--points")}, circuit, arguments, console)[0]);
  EvaluationOptions use = read_estimation(arguments, circuit);
  use.gradient = arguments.has("--derivatives");
  use.evaluations = 1;
  if (arguments.has("--gradient") && !use.gradient)
    refuse("--gradient chooses a method for --derivatives, which is not given");
  if (is_sampled(use)) use.seed = simulation.seed();
  Batch batch(circuit, observables, points.table.rows(), simulation.options(), use);
  const Results results = evaluate(batch, points, use);
  simulation.warn(batch.warnings());
  if (simulation.wants_json()) {
    JsonWriter json = simulation.start_json(batch.backend(), batch.space());
    if (use.shots > 0) json.key("shots").integer(use.shots);
    write_results(json, simulation, points, results);
    console.print(json.finish());
  } else {
    print_csv(points, circuit.parameter_names(), arguments.all("--observable"), results, console);
    // The CSV has no place for it.
    if (is_sampled(use) && !arguments.has("--seed"))
      console.warn(fmt::format("ketwarp: the seed was {}", use.seed));
  }
  return ExitStatus::done;
}

}  // namespace

Command sweep_command() {
  return with_point_options(with_estimation_options(
      {.name = "sweep",
       .summary = "Compute expectation values for each row of a table of parameters",
       .options = {circuit_argument(),
                   {"--observable", "OBS", "Pauli text, or a Hamiltonian's file", /*required=*/true,
                    /*repeatable=*/true},
                   {"--points", "FILE.csv", "A row of parameter values for each point", /*required=*/true},
                   {"--derivatives", "", "Also the derivative of each value by each parameter"}},
       .examples =
           "  ketwarp sweep examples/rotation.qasm --observable Z1 --points examples/angles.csv\n"
           "  ketwarp sweep examples/feature_map.qasm --observable Z0 --points examples/samples.csv \\\n"
           "    --param scale=1 --derivatives > results.csv\n",
       .run = run_sweep}));
}

}  // namespace ketwarp::cli
