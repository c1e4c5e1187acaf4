#include <ketwarp/fidelity_kernel.hpp>

#include "cli/common_options.hpp"
#include "cli/csv_writer.hpp"
#include "cli/points.hpp"
#include "cli/simulation.hpp"

namespace ketwarp::cli {
namespace {

ExitStatus run_kernel(const Arguments& arguments, Console& console) {
  const Simulation simulation(arguments, console);
  std::vector<std::string> paths = {arguments.text("--data")};
  if (arguments.has("--against")) paths.push_back(arguments.text("--against"));
  const std::vector<Points> points = load_points(paths, simulation.circuit(), arguments, console);
  const std::span<const double> others =
      points.size() > 1 ? std::span(points[1].values) : std::span<const double>();
  const FidelityKernel kernel =
      fidelity_kernel(simulation.circuit(), points[0].values, others, simulation.options());
  simulation.warn(kernel.warnings);

  const std::size_t rows = points[0].table.rows();
  const std::size_t columns = points.back().table.rows();
  const std::span entries(static_cast<const double*>(kernel.matrix.data()), rows * columns);
  if (simulation.wants_json()) {
    JsonWriter json = simulation.start_json(kernel.backend);
    json.key("kernel").open_list();
    for (std::size_t row = 0; row < rows; ++row)
      console.print(json.numbers(entries.subspan(row * columns, columns)).take());
    console.print(json.finish());
  } else {
    CsvWriter csv(console);
    for (std::size_t row = 0; row < rows; ++row) {
      csv.numbers(entries.subspan(row * columns, columns));
      csv.end_row();
    }
    csv.finish();
  }
  return ExitStatus::done;
}

}  // namespace

Command kernel_command() {
  return with_point_options(
      {.name = "kernel",
       .summary = "Compute the fidelities between the states that rows of data prepare",
       .options = {circuit_argument(),
                   {"--data", "FILE.csv", "A row of parameter values for each row of the matrix",
                    /*required=*/true},
                   {"--against", "FILE.csv", "Other data for its columns, such as the training set"}},
       .examples = "  ketwarp kernel examples/feature_map.qasm --data examples/samples.csv --param scale=1\n",
       .run = run_kernel,
       .uses_ranks = false});
}

}  // namespace ketwarp::cli
