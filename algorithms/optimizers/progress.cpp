#include "algorithms/optimizers/progress.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/optimizers/defaults.hpp"

namespace ketwarp::detail {

double decades_covered(double first, double now, double goal) {
  const double fraction = std::log(first / now) / std::log(first / goal);
  return fraction > 0 ? std::min(fraction, 1.0) : 0;
}

SearchProgress::SearchProgress(const MinimizeOptions& options, double energy_unit, std::size_t starts)
    : options_(options), tolerance_(energy_tolerance(options, energy_unit)), starts_(starts) {}

double SearchProgress::advance(const SearchPoint& point) {
  Start& start = starts_[point.start];
  fraction_sum_ -= start.fraction;
  const double derivative = point.largest_derivative.value_or(0);
  if (point.iterations == 0) {
    start = {.first_derivative = derivative};
  } else {
    const auto part = [](std::uint64_t used, std::uint64_t limit) {
      return std::min(static_cast<double>(used) / static_cast<double>(limit), 1.0);
    };
    start.fraction = std::max({start.fraction, part(point.iterations, *options_.max_iterations),
                               part(point.evaluations, options_.max_evaluations),
                               decades_covered(start.first_derivative, derivative, tolerance_)});
  }
  fraction_sum_ += start.fraction;
  return std::clamp(fraction_sum_ / static_cast<double>(starts_.size()), 0.0, 1.0);
}

}  // namespace ketwarp::detail
