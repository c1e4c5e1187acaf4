#include "cli/plot/plot.hpp"

#include <array>
#include <string_view>

#include <fmt/core.h>

#include "cli/plot/canvas.hpp"

namespace ketwarp::cli {
namespace {

// In pixels.
constexpr double kLegendRow = 20;
constexpr double kLegendSample = 28;

// More points than this would hide their line.
constexpr std::size_t kMostMarkedPoints = 64;
// Told apart also by the colour-blind. When they run out, the dashes change.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
constexpr std::array kDashes = {"none", "7 4", "2 3", "9 3 2 3"};

bool is_shown(const Plot& plot, Point point) {
  return can_show(plot.x.spacing, point.x) && can_show(plot.y.spacing, point.y);
}

std::vector<double> shown_values(const Plot& plot, double Point::* coordinate) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const Point& point : series.points) {
      if (is_shown(plot, point)) values.push_back(point.*coordinate);
    }
  }
  return values;
}

class Drawing {
 public:
  explicit Drawing(const Plot& plot)
      : plot_(plot),
        x_(plot.x.spacing, shown_values(plot, &Point::x)),
        y_(plot.y.spacing, shown_values(plot, &Point::y)),
        canvas_(plot.title, room_for(y_)) {}

  std::string draw() {
    canvas_.horizontal_axis(x_, plot_.x.label);
    canvas_.vertical_axis(y_, plot_.y.label);
    canvas_.outline();
    for (std::size_t i = 0; i < plot_.series.size(); ++i) draw_series(plot_.series[i], i);
    return canvas_.finish();
  }

 private:
  void dot(Point at, std::string_view colour) { canvas_.circle(at, 3, fmt::format("fill='{}'", colour)); }

  void draw_series(const Series& series, std::size_t index) {
    const std::string_view colour = kColours.at(index % kColours.size());
    const std::string stroke = fmt::format("fill='none' stroke='{}' stroke-width='1.7' stroke-dasharray='{}'",
                                           colour, kDashes.at(index / kColours.size() % kDashes.size()));
    const bool has_line = series.marks != Marks::points;
    const bool has_dots =
        !has_line || (series.marks == Marks::line_and_points && series.points.size() <= kMostMarkedPoints);
    std::string path;
    bool follows_gap = true;
    for (const Point& point : series.points) {
      const bool shown = is_shown(plot_, point);
      if (shown) {
        const Point at = canvas_.in_frame(x_.fraction(point.x), y_.fraction(point.y));
        path += fmt::format("{}{:.2f} {:.2f}", follows_gap ? 'M' : 'L', at.x, at.y);
        if (has_dots) dot(at, colour);
      }
      follows_gap = !shown;
    }
    if (has_line && !path.empty()) canvas_.path(path, stroke);
    if (series.name.empty()) return;

    const Point sample = {canvas_.in_frame(1, 1).x + (2 * kGap), legend_row_};
    if (has_line) canvas_.line(sample, {sample.x + kLegendSample, sample.y}, stroke);
    if (has_dots) dot({sample.x + (kLegendSample / 2), sample.y}, colour);
    const Point name = {sample.x + kLegendSample + kGap, sample.y};
    canvas_.text(name, "start", series.name);
    legend_row_ += kLegendRow;
    canvas_.grow_to({name.x + text_width(series.name) + (2 * kGap), legend_row_});
  }

  const Plot& plot_;
  Scale x_;
  Scale y_;
  Canvas canvas_;
  double legend_row_ = kFrameTop + kGap;
};

}  // namespace

std::string to_svg(const Plot& plot) { return Drawing(plot).draw(); }

}  // namespace ketwarp::cli
