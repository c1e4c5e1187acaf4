// Charts of curves, as SVG.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/plot/scale.hpp"

namespace ketwarp::cli {

struct Axis {
  std::string label;
  Spacing spacing = Spacing::linear;
};

struct Point {
  double x = 0;
  double y = 0;
};

enum class Marks : std::uint8_t { line, points, line_and_points };

struct Series {
  std::string name;  // For the legend, which leaves out a series without one.
  // One that an axis cannot show, such as 0 on a logarithmic one, is a gap in the line.
  std::vector<Point> points = {};
  Marks marks = Marks::line_and_points;
};

// Any text may be used: it is shown as it is, and never read as markup.
struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series = {};
};

[[nodiscard]] std::string to_svg(const Plot& plot);

}  // namespace ketwarp::cli
