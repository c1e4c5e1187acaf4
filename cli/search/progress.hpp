#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ketwarp/minimize.hpp>

#include "cli/simulation.hpp"

namespace ketwarp::cli {

// The progress line of a search. The number of iterations is not known in advance, so the bar shows how many
// of the decades from the first derivative down to the tolerance are covered, or how much of a limit is used.
class SearchProgress {
 public:
  SearchProgress(Console& console, const MinimizeOptions& options, std::string quantity, double energy_unit);

  void expect_starts(std::size_t count) { starts_.resize(count); }
  // For a command that knows better than the derivatives do.
  void set_fraction(double fraction) { given_fraction_ = fraction; }
  void show(const SearchPoint& point);

 private:
  struct Start {
    double first_derivative = 0;
    double fraction = 0;
    double energy = 0;
  };

  void advance(const SearchPoint& point);

  Console& console_;
  const MinimizeOptions& options_;
  std::string quantity_;
  double tolerance_;
  std::vector<Start> starts_;
  double fraction_sum_ = 0;
  std::optional<double> given_fraction_;
  std::size_t leader_ = 0;
  Stopwatch stopwatch_;
};

// How far `now` has come from `first` towards `goal`, on a logarithmic scale: 0 to 1.
[[nodiscard]] double decades_covered(double first, double now, double goal);

}  // namespace ketwarp::cli
