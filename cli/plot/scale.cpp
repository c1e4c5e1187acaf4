#include "cli/plot/scale.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace ketwarp::cli {
namespace {

constexpr double kMostIntervals = 8;
constexpr double kRoom = 0.03;
// Values closer than this share of their size, or than kSmallestRange, are drawn as one: magnified, their
// rounding noise would look like a signal.
constexpr double kFlatShare = 1e-9;
constexpr double kSmallestRange = 1e-30;
// Keeps the width of a range finite.
constexpr double kLargestValue = 1e300;

// The least of 1, 2 and 5 times a power of 10 that reaches `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

bool can_show(Spacing spacing, double value) {
  return std::abs(value) <= kLargestValue && (spacing != Spacing::logarithmic || value > 0);
}

Scale::Scale(Spacing spacing, std::span<const double> values) : spacing_(spacing) {
  if (!values.empty()) {
    low_ = coordinate(std::ranges::min(values));
    high_ = coordinate(std::ranges::max(values));
  }
  if (spacing == Spacing::logarithmic) {
    high_ = std::ceil(high_ - kFlatShare);
    low_ = std::min(std::floor(low_ + kFlatShare), high_ - 1);
  } else {
    widen_if_flat();
  }
  const double room = kRoom * (high_ - low_);
  low_ -= room;
  high_ += room;
}

Scale::Scale(double low, double high, Spacing spacing) : spacing_(spacing), low_(low), high_(high) {
  widen_if_flat();
}

void Scale::widen_if_flat() {
  if (high_ - low_ > std::max(kFlatShare * std::abs(high_), kSmallestRange)) return;
  const double half = std::max(1.0, std::abs(high_) / 10);
  low_ -= half;
  high_ += half;
}

double Scale::coordinate(double value) const {
  return spacing_ == Spacing::logarithmic ? std::log10(value) : value;
}

double Scale::fraction(double value) const { return (coordinate(value) - low_) / (high_ - low_); }

std::vector<Tick> Scale::ticks() const {
  double step = round_step((high_ - low_) / kMostIntervals);
  if (spacing_ != Spacing::linear) step = std::max(step, 1.0);
  std::vector<Tick> ticks;
  for (long long multiple = std::llround(std::ceil(low_ / step));; ++multiple) {
    const double at = static_cast<double>(multiple) * step;
    if (at > high_) return ticks;
    ticks.push_back({(at - low_) / (high_ - low_), label(at, step)});
  }
}

std::string Scale::label(double coordinate, double step) const {
  if (spacing_ == Spacing::logarithmic) return fmt::format("{:g}", std::pow(10, coordinate));
  if (step < 1e-6 || step > 1e6) {
    const double digits = std::ceil(std::log10(std::max(std::abs(coordinate) / step, 1.0))) + 2;
    return fmt::format("{:.{}g}", coordinate, static_cast<int>(digits));
  }
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - kFlatShare)));
  return fmt::format("{:.{}f}", coordinate, decimals);
}

}  // namespace ketwarp::cli
