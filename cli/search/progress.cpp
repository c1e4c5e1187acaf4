#include "cli/search/progress.hpp"

#include <cmath>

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

void SearchLine::show(const SearchPoint& point) {
  if (!console_.shows_progress()) return;
  if (point.iterations == 0 && point.start == 0) stopwatch_ = {};
  if (point.start == leader_ || point.energy < leading_value_) {
    leader_ = point.start;
    leading_value_ = point.energy;
  }
  console_.show_progress(point.progress,
                         fmt::format("iteration {}  {} {:.7f}{}", point.iterations, quantity_, leading_value_,
                                     time_left(stopwatch_.seconds(), point.progress)));
}

}  // namespace ketwarp::cli
