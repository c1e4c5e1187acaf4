#include "cli/plot/plot.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

// In pixels.
constexpr double kFrameWidth = 560;
constexpr double kFrameHeight = 340;
constexpr double kFrameTop = 44;
constexpr double kBelowFrame = 56;
constexpr double kCharacterWidth = 8;
constexpr double kLegendRow = 20;
constexpr double kLegendSample = 28;
constexpr double kGap = 8;

// More points than this would hide their line.
constexpr std::size_t kMostMarkedPoints = 64;
// Told apart also by the colour-blind. When they run out, the dashes change.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
constexpr std::array kDashes = {"none", "7 4", "2 3", "9 3 2 3"};

std::string escaped(std::string_view text) {
  const std::string valid = detail::printable(text);
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, bytes] = detail::first_character(rest);
    switch (code) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case 0xFFFE:
      case 0xFFFF: result += '?'; break;  // XML has no way to write these.
      default: result += rest.substr(0, bytes);
    }
    rest.remove_prefix(bytes);
  }
  return result;
}

double text_width(std::string_view text) {
  return kCharacterWidth * static_cast<double>(width_of(detail::printable(text)));
}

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
        y_(plot.y.spacing, shown_values(plot, &Point::y)) {
    for (const Tick& tick : y_.ticks()) left_ = std::max(left_, (5 * kGap) + text_width(tick.label));
    size_ = {left_ + std::max(kFrameWidth, 1.15 * text_width(plot.title)) + (4 * kGap),
             kFrameTop + kFrameHeight + kBelowFrame};
  }

  std::string draw() {
    draw_axes();
    for (std::size_t i = 0; i < plot_.series.size(); ++i) draw_series(plot_.series[i], i);
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} "
        "{1:.0f}' "
        "font-family='sans-serif' font-size='13'>\n<title>{2}</title>\n"
        "<rect width='100%' height='100%' fill='white'/>\n{3}</svg>\n",
        size_.x, size_.y, escaped(plot_.title), body_);
  }

 private:
  [[nodiscard]] Point in_frame(double across, double up) const {
    return {left_ + (across * kFrameWidth), kFrameTop + ((1 - up) * kFrameHeight)};
  }

  void text(Point at, std::string_view anchor, std::string_view content, std::string_view attributes = "") {
    body_ += fmt::format("<text x='{:.1f}' y='{:.1f}' dy='0.35em' text-anchor='{}'{}>{}</text>\n", at.x, at.y,
                         anchor, attributes, escaped(content));
  }

  void line(Point from, Point to, std::string_view stroke) {
    body_ += fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", from.x, from.y, to.x, to.y, stroke);
  }

  void dot(Point at, std::string_view colour) {
    body_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", at.x, at.y, colour);
  }

  void draw_axes() {
    constexpr std::string_view kGrid = "stroke='#e2e2e2'";
    for (const auto& [fraction, label] : x_.ticks()) {
      const Point foot = in_frame(fraction, 0);
      line(foot, in_frame(fraction, 1), kGrid);
      text({foot.x, foot.y + (2 * kGap)}, "middle", label);
    }
    for (const auto& [fraction, label] : y_.ticks()) {
      const Point foot = in_frame(0, fraction);
      line(foot, in_frame(1, fraction), kGrid);
      text({foot.x - kGap, foot.y}, "end", label);
    }
    body_ += fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='#555'/>\n", left_,
                         kFrameTop, kFrameWidth, kFrameHeight);
    const Point centre = in_frame(0.5, 0.5);
    text({left_, kFrameTop / 2}, "start", plot_.title, " font-size='15'");
    text({centre.x, kFrameTop + kFrameHeight + (5 * kGap)}, "middle", plot_.x.label);
    text({-centre.y, 2 * kGap}, "middle", plot_.y.label, " transform='rotate(-90)'");
  }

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
        const Point at = in_frame(x_.fraction(point.x), y_.fraction(point.y));
        path += fmt::format("{}{:.2f} {:.2f}", follows_gap ? 'M' : 'L', at.x, at.y);
        if (has_dots) dot(at, colour);
      }
      follows_gap = !shown;
    }
    if (has_line && !path.empty()) body_ += fmt::format("<path d='{}' {}/>\n", path, stroke);
    if (series.name.empty()) return;

    const Point sample = {left_ + kFrameWidth + (2 * kGap), legend_row_};
    if (has_line) line(sample, {sample.x + kLegendSample, sample.y}, stroke);
    if (has_dots) dot({sample.x + (kLegendSample / 2), sample.y}, colour);
    const Point name = {sample.x + kLegendSample + kGap, sample.y};
    text(name, "start", series.name);
    legend_row_ += kLegendRow;
    size_ = {std::max(size_.x, name.x + text_width(series.name) + (2 * kGap)),
             std::max(size_.y, legend_row_)};
  }

  const Plot& plot_;
  Scale x_;
  Scale y_;
  double left_ = 0;  // Of the frame.
  Point size_;       // Grows with the legend.
  double legend_row_ = kFrameTop + kGap;
  std::string body_;
};

}  // namespace

std::string to_svg(const Plot& plot) { return Drawing(plot).draw(); }

}  // namespace ketwarp::cli
