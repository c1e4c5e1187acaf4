#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ketwarp::cli {

enum class Spacing : std::uint8_t { linear, whole_numbers, logarithmic };

[[nodiscard]] bool can_show(Spacing spacing, double value);

struct Tick {
  double fraction = 0;
  std::string label;
};

// A range that holds the given values with a little room, and round numbers within it.
class Scale {
 public:
  // Each value must be one that the spacing can show.
  Scale(Spacing spacing, std::span<const double> values);
  // From `low` to `high` with no room, unless they are too close to tell apart. Not logarithmic.
  Scale(double low, double high, Spacing spacing = Spacing::linear);

  // 0 at the low end of the range, and 1 at the high end.
  [[nodiscard]] double fraction(double value) const;
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  void widen_if_flat();
  [[nodiscard]] double coordinate(double value) const;
  [[nodiscard]] std::string label(double coordinate, double step) const;

  Spacing spacing_;
  // Coordinates, which on a logarithmic scale are exponents of 10.
  double low_ = 0;
  double high_ = 0;
};

}  // namespace ketwarp::cli
