#include "cli/plot/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr double kBelowFrame = 56;
constexpr std::string_view kGrid = "stroke='#e2e2e2'";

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

}  // namespace

double text_width(std::string_view text) {
  return kCharacterWidth * static_cast<double>(width_of(detail::printable(text)));
}

double room_for(const Scale& vertical) {
  double room = 0;
  for (const Tick& tick : vertical.ticks()) room = std::max(room, (5 * kGap) + text_width(tick.label));
  return room;
}

Canvas::Canvas(std::string title, double frame_left, double frame_height)
    : title_(std::move(title)),
      left_(frame_left),
      height_(frame_height),
      size_{left_ + std::max(kFrameWidth, 1.15 * text_width(title_)) + (4 * kGap),
            kFrameTop + height_ + kBelowFrame} {
  text({left_, kFrameTop / 2}, "start", title_, " font-size='15'");
}

Point Canvas::in_frame(double across, double up) const {
  return {left_ + (across * kFrameWidth), kFrameTop + ((1 - up) * height_)};
}

void Canvas::text(Point at, std::string_view anchor, std::string_view content, std::string_view attributes) {
  body_ += fmt::format("<text x='{:.1f}' y='{:.1f}' dy='0.35em' text-anchor='{}'{}>{}</text>\n", at.x, at.y,
                       anchor, attributes, escaped(content));
}

void Canvas::line(Point from, Point to, std::string_view attributes) {
  path(fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y), attributes);
}

void Canvas::path(std::string_view steps, std::string_view attributes) {
  body_ += fmt::format("<path d='{}' {}/>\n", steps, attributes);
}

void Canvas::circle(Point at, double radius, std::string_view attributes) {
  body_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' {}/>\n", at.x, at.y, radius, attributes);
}

void Canvas::box(Point corner, Point opposite, std::string_view attributes) {
  body_ += fmt::format("<rect x='{:.5g}' y='{:.5g}' width='{:.5g}' height='{:.5g}' {}/>\n",
                       std::min(corner.x, opposite.x), std::min(corner.y, opposite.y),
                       std::abs(opposite.x - corner.x), std::abs(opposite.y - corner.y), attributes);
}

void Canvas::horizontal_axis(const Scale& scale, std::string_view label) {
  double free_from = 0;  // A long label makes its neighbour give way.
  for (const auto& [fraction, number] : scale.ticks()) {
    const Point foot = in_frame(fraction, 0);
    line(foot, in_frame(fraction, 1), kGrid);
    line(foot, {foot.x, foot.y + (kGap / 2)}, kInk);
    const double half = text_width(number) / 2;
    if (foot.x - half < free_from) continue;
    text({foot.x, foot.y + (2 * kGap)}, "middle", number);
    free_from = foot.x + half + kGap;
    grow_to({free_from, 0});
  }
  const Point middle = in_frame(0.5, 0);
  text({middle.x, middle.y + (5 * kGap)}, "middle", label);
}

void Canvas::vertical_axis(const Scale& scale, std::string_view label) {
  for (const auto& [fraction, number] : scale.ticks()) {
    const Point foot = in_frame(0, fraction);
    line(foot, in_frame(1, fraction), kGrid);
    line(foot, {foot.x - (kGap / 2), foot.y}, kInk);
    text({foot.x - kGap, foot.y}, "end", number);
  }
  text({-in_frame(0, 0.5).y, 2 * kGap}, "middle", label, " transform='rotate(-90)'");
}

void Canvas::outline() { box(in_frame(0, 0), in_frame(1, 1), kInk); }

void Canvas::grow_to(Point corner) { size_ = {std::max(size_.x, corner.x), std::max(size_.y, corner.y)}; }

std::string Canvas::finish() const {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} "
      "{1:.0f}' "
      "font-family='sans-serif' font-size='13'>\n<title>{2}</title>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{3}</svg>\n",
      size_.x, size_.y, escaped(title_), body_);
}

}  // namespace ketwarp::cli
