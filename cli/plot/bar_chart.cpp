#include "cli/plot/bar_chart.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "cli/plot/canvas.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::size_t kMostBars = 40;
constexpr std::size_t kLineBytes = 64;
// In pixels.
constexpr double kLineHeight = 15;
constexpr double kBarThickness = 14;
constexpr double kLeastFrameHeight = 90;

// In the order given.
std::vector<const Bar*> longest_of(const std::vector<Bar>& bars) {
  std::vector<const Bar*> shown;
  shown.reserve(bars.size());
  for (const Bar& each : bars) shown.push_back(&each);
  std::ranges::stable_sort(shown, std::greater(), &Bar::length);
  shown.resize(std::min(shown.size(), kMostBars));
  std::ranges::sort(shown);
  return shown;
}

// Keys may differ in any one bit, so none is cut short.
std::vector<std::string_view> lines_of(std::string_view label) {
  std::vector<std::string_view> lines;
  while (!label.empty()) {
    std::size_t end = std::min(label.size(), kLineBytes);
    while (end < label.size() && !detail::starts_character(label[end])) ++end;
    lines.push_back(label.substr(0, end));
    label.remove_prefix(end);
  }
  return lines;
}

std::string length_as_text(double length, Spacing spacing) {
  return spacing == Spacing::whole_numbers ? fmt::format("{:.0f}", length) : fmt::format("{:.4g}", length);
}

}  // namespace

BarChart histogram_of_counts(const std::map<std::string, std::uint64_t>& counts) {
  BarChart chart = {.axis = {"count", Spacing::whole_numbers}};
  std::uint64_t shots = 0;
  for (const auto& [key, count] : counts) {
    chart.bars.push_back({key, static_cast<double>(count)});
    shots += count;
  }
  chart.title = "Outcomes of " + detail::counted(shots, "shot");
  return chart;
}

std::string to_svg(const BarChart& chart) {
  const std::vector<const Bar*> shown = longest_of(chart.bars);
  double longest = 0;
  double label_width = 0;
  double number_width = 0;
  double row_height = kLineHeight + kGap;
  for (const Bar* each : shown) {
    const std::vector<std::string_view> lines = lines_of(each->label);
    if (!lines.empty()) label_width = std::max(label_width, text_width(lines.front()));
    row_height = std::max(row_height, (static_cast<double>(lines.size()) * kLineHeight) + kGap);
    number_width = std::max(number_width, text_width(length_as_text(each->length, chart.axis.spacing)));
    longest = std::max(longest, each->length);
  }
  const auto rows = static_cast<double>(shown.size());
  const std::string note = shown.size() < chart.bars.size()
                               ? fmt::format(": the top {} of {}", shown.size(), chart.bars.size())
                               : "";
  Canvas canvas(chart.title + note, label_width + (3 * kGap), std::max(kLeastFrameHeight, rows * row_height));
  // Each bar's number follows it, inside the frame.
  const double filled = 1 - ((number_width + (3 * kGap)) / kFrameWidth);
  const Scale scale(0, longest > 0 ? longest / filled : 1, chart.axis.spacing);
  canvas.horizontal_axis(scale, chart.axis.label);

  for (std::size_t row = 0; row < shown.size(); ++row) {
    const double up = 1 - ((static_cast<double>(row) + 0.5) / rows);
    const Point foot = canvas.in_frame(0, up);
    const Point tip = canvas.in_frame(scale.fraction(shown[row]->length), up);
    canvas.box({foot.x, foot.y - (kBarThickness / 2)}, {tip.x, tip.y + (kBarThickness / 2)},
               "fill='#0072b2'");
    canvas.text({tip.x + (kGap / 2), tip.y}, "start", length_as_text(shown[row]->length, chart.axis.spacing));
    const std::vector<std::string_view> lines = lines_of(shown[row]->label);
    Point at = {2 * kGap, foot.y - ((static_cast<double>(lines.size()) - 1) * kLineHeight / 2)};
    for (const std::string_view line : lines) {
      canvas.text(at, "start", line, " font-family='monospace' xml:space='preserve'");
      at.y += kLineHeight;
    }
  }
  canvas.outline();
  return canvas.finish();
}

}  // namespace ketwarp::cli
