#pragma once

#include <cstddef>
#include <vector>

#include <ketwarp/minimize.hpp>

namespace ketwarp::detail {

// The number of iterations is not known in advance. So this counts how many of the decades from the first
// derivative down to the tolerance are covered, or how much of a limit is used.
class SearchProgress {
 public:
  SearchProgress(const MinimizeOptions& options, double energy_unit, std::size_t starts);

  // The mean over the starts, from 0 to 1.
  double advance(const SearchPoint& point);

 private:
  struct Start {
    double first_derivative = 0;
    double fraction = 0;
  };

  const MinimizeOptions& options_;
  double tolerance_;
  std::vector<Start> starts_;
  double fraction_sum_ = 0;
};

// How far `now` has come from `first` towards `goal`, on a logarithmic scale: 0 to 1.
[[nodiscard]] double decades_covered(double first, double now, double goal);

}  // namespace ketwarp::detail
