// Bars that lie on their sides, so that any number of long labels can be read.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/plot/plot.hpp"

namespace ketwarp::cli {

struct Bar {
  std::string label;
  double length = 0;  // Not negative.
};

struct BarChart {
  std::string title;
  Axis axis;  // Not logarithmic.
  // From the top down. Of too many, the longest are drawn, and the title says so.
  std::vector<Bar> bars = {};
};

[[nodiscard]] BarChart histogram_of_counts(const std::map<std::string, std::uint64_t>& counts);

[[nodiscard]] std::string to_svg(const BarChart& chart);

}  // namespace ketwarp::cli
