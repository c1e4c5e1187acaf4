#include "cli/search/progress.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::cli {
namespace {

std::string time_left(double elapsed, double fraction) {
  const double seconds = std::ceil(elapsed * (1 - fraction) / fraction);
  if (!std::isfinite(seconds) || seconds > 1e7) return "";
  if (seconds < 100) return fmt::format("  about {:.0f} s left", seconds);
  if (seconds < 6000) return fmt::format("  about {:.0f} min left", seconds / 60);
  return fmt::format("  about {:.0f} h left", seconds / 3600);
}

}  // namespace

double decades_covered(double first, double now, double goal) {
  const double fraction = std::log(first / now) / std::log(first / goal);
  return fraction > 0 ? std::min(fraction, 1.0) : 0;
}

SearchProgress::SearchProgress(Console& console, const MinimizeOptions& options, std::string quantity,
                               double energy_unit)
    : console_(console),
      options_(options),
      quantity_(std::move(quantity)),
      tolerance_(options.tolerance.value_or(options.relative_tolerance * energy_unit)) {}

void SearchProgress::advance(const SearchPoint& point) {
  if (point.start >= starts_.size()) starts_.resize(point.start + 1);
  Start& start = starts_[point.start];
  fraction_sum_ -= start.fraction;
  const double derivative = point.largest_derivative.value_or(0);
  if (point.iterations == 0) {
    start = {.first_derivative = derivative};
    if (point.start == 0) stopwatch_ = {};
  } else {
    const auto part = [](std::uint64_t used, std::uint64_t limit) {
      return std::min(static_cast<double>(used) / static_cast<double>(limit), 1.0);
    };
    start.fraction = std::max({start.fraction, part(point.iterations, options_.max_iterations),
                               part(point.evaluations, options_.max_evaluations),
                               decades_covered(start.first_derivative, derivative, tolerance_)});
  }
  fraction_sum_ += start.fraction;
  start.energy = point.energy;
  if (point.energy < starts_[leader_].energy) leader_ = point.start;
}

void SearchProgress::show(const SearchPoint& point) {
  if (!console_.shows_progress()) return;
  advance(point);
  const double fraction = given_fraction_.value_or(fraction_sum_ / static_cast<double>(starts_.size()));
  console_.show_progress(
      fraction, fmt::format("iteration {}  {} {:.7f}{}", point.iterations, quantity_, starts_[leader_].energy,
                            time_left(stopwatch_.seconds(), fraction)));
}

}  // namespace ketwarp::cli
