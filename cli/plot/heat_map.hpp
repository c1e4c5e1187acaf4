// A function of two variables, in colour.
#pragma once

#include <string>
#include <vector>

#include "cli/plot/plot.hpp"

namespace ketwarp::cli {

struct HeatMap {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::string value_label;
  // Each ascends, and has at least two entries.
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<double> values;  // [x][y], all finite
  Point mark;
  std::string mark_label;
};

[[nodiscard]] std::string to_svg(const HeatMap& map);

}  // namespace ketwarp::cli
