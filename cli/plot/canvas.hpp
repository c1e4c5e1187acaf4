// What all charts are drawn on: an SVG picture with a title, and a frame with axes in it.
#pragma once

#include <string>
#include <string_view>

#include "cli/plot/plot.hpp"

namespace ketwarp::cli {

// In pixels.
inline constexpr double kFrameWidth = 560;
inline constexpr double kFrameHeight = 340;
inline constexpr double kFrameTop = 44;
inline constexpr double kCharacterWidth = 8;
inline constexpr double kGap = 8;

inline constexpr std::string_view kInk = "fill='none' stroke='#555'";  // Of frames and ticks.

[[nodiscard]] double text_width(std::string_view text);
// Where a frame must start to leave room for the ticks and the label of its vertical axis.
[[nodiscard]] double room_for(const Scale& vertical);

// Points are pixels from the top left. Content is escaped; `attributes` are markup.
class Canvas {
 public:
  Canvas(std::string title, double frame_left, double frame_height = kFrameHeight);

  // From fractions of the frame, counted from its bottom left.
  [[nodiscard]] Point in_frame(double across, double up) const;

  void text(Point at, std::string_view anchor, std::string_view content, std::string_view attributes = "");
  void line(Point from, Point to, std::string_view attributes);
  void path(std::string_view steps, std::string_view attributes);
  void circle(Point at, double radius, std::string_view attributes);
  void box(Point corner, Point opposite, std::string_view attributes);

  // Each draws its ticks with their grid lines, and its label.
  void horizontal_axis(const Scale& scale, std::string_view label);
  void vertical_axis(const Scale& scale, std::string_view label);
  void outline();

  void grow_to(Point corner);
  [[nodiscard]] std::string finish() const;

 private:
  std::string title_;
  double left_;
  double height_;
  Point size_;
  std::string body_;
};

}  // namespace ketwarp::cli
