#include "cli/plot/heat_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "cli/plot/canvas.hpp"

namespace ketwarp::cli {
namespace {

// Ever lighter, so that the order survives grey print and colour blindness.
constexpr std::array<std::array<double, 3>, 5> kRamp = {
    {{48, 18, 84}, {52, 84, 148}, {30, 146, 144}, {112, 200, 96}, {252, 236, 80}}};
constexpr int kShades = 128;
constexpr double kColourBarWidth = 16;

std::string fill_of(double fraction) {
  const double position = std::clamp(fraction, 0.0, 1.0) * (kRamp.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), kRamp.size() - 2);
  const auto channel = [&](std::size_t index) {
    return std::lround(std::lerp(kRamp.at(stop).at(index), kRamp.at(stop + 1).at(index),
                                 position - static_cast<double>(stop)));
  };
  // Smoothed edges would show as seams between cells.
  return fmt::format("fill='#{:02x}{:02x}{:02x}' shape-rendering='crispEdges'", channel(0), channel(1),
                     channel(2));
}

// Where cells begin and end, as fractions: halfway between their points.
std::vector<double> borders_of(const std::vector<double>& points, const Scale& scale) {
  std::vector<double> borders = {0};
  for (std::size_t i = 1; i < points.size(); ++i)
    borders.push_back((scale.fraction(points[i - 1]) + scale.fraction(points[i])) / 2);
  borders.push_back(1);
  return borders;
}

void draw_colour_bar(Canvas& canvas, const Scale& scale, std::string_view label) {
  const double left = canvas.in_frame(1, 0).x + (3 * kGap);
  const double right = left + kColourBarWidth;
  const auto height_of = [&](double fraction) { return canvas.in_frame(1, fraction).y; };
  for (int shade = 0; shade < kShades; ++shade) {
    canvas.box({left, height_of(1.0 * shade / kShades)}, {right, height_of((shade + 1.0) / kShades)},
               fill_of((shade + 0.5) / kShades));
  }
  canvas.box({left, height_of(0)}, {right, height_of(1)}, kInk);
  for (const auto& [fraction, number] : scale.ticks()) {
    canvas.line({right, height_of(fraction)}, {right + (kGap / 2), height_of(fraction)}, kInk);
    canvas.text({right + kGap, height_of(fraction)}, "start", number);
  }
  const double label_x = right + room_for(scale) - (2 * kGap);
  canvas.text({-height_of(0.5), label_x}, "middle", label, " transform='rotate(-90)'");
  canvas.grow_to({label_x + (2 * kGap), 0});
}

// A dark ring with a light rim shows on every colour.
void draw_mark(Canvas& canvas, Point at) {
  canvas.circle(at, 6, "fill='none' stroke='white' stroke-width='4.5'");
  canvas.circle(at, 6, "fill='none' stroke='#c4001a' stroke-width='2'");
}

}  // namespace

std::string to_svg(const HeatMap& map) {
  const Scale x(map.xs.front(), map.xs.back());
  const Scale y(map.ys.front(), map.ys.back());
  const Scale colour(std::ranges::min(map.values), std::ranges::max(map.values));
  Canvas canvas(map.title, room_for(y));
  canvas.horizontal_axis(x, map.x_label);
  canvas.vertical_axis(y, map.y_label);
  const std::vector<double> across = borders_of(map.xs, x);
  const std::vector<double> up = borders_of(map.ys, y);
  for (std::size_t i = 0; i < map.xs.size(); ++i) {
    for (std::size_t j = 0; j < map.ys.size(); ++j) {
      canvas.box(canvas.in_frame(across[i], up[j]), canvas.in_frame(across[i + 1], up[j + 1]),
                 fill_of(colour.fraction(map.values[(i * map.ys.size()) + j])));
    }
  }
  canvas.outline();
  draw_colour_bar(canvas, colour, map.value_label);
  draw_mark(canvas, canvas.in_frame(x.fraction(map.mark.x), y.fraction(map.mark.y)));

  const Point corner = canvas.in_frame(0, 0);
  const Point key = {corner.x + kGap, corner.y + (8 * kGap)};
  draw_mark(canvas, key);
  canvas.text({key.x + (2 * kGap), key.y}, "start", map.mark_label);
  canvas.grow_to({key.x + text_width(map.mark_label) + (4 * kGap), key.y + (2.5 * kGap)});
  return canvas.finish();
}

}  // namespace ketwarp::cli
