// The rows of a CSV file as values of a circuit's parameters. docs/data-files.md has the rules.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/data_table.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

struct Points {
  DataTable table;
  // For each column, the parameter that it binds. The others are labels.
  std::vector<std::optional<std::size_t>> parameter_of;
  std::vector<double> values;  // [row][parameter], for all parameters.

  // As in the header, or else "column 3".
  [[nodiscard]] std::string label_name(std::size_t column) const;
};

// Adds the options of a simulation, and those that steer the binding of columns.
[[nodiscard]] Command with_point_options(Command command);

// One for each of the `paths`. Parameters without a column get their values from --param and --params.
[[nodiscard]] std::vector<Points> load_points(const std::vector<std::string>& paths, const Circuit& circuit,
                                              const Arguments& arguments, Console& console);

}  // namespace ketwarp::cli
