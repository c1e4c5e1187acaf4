#pragma once

#include <cmath>
#include <cstdint>

namespace ketwarp::detail {

// Notices when values that jitter have stopped falling. It compares the means of successive windows, which
// grow so that slow progress still shows.
class EnergyPlateau {
 public:
  EnergyPlateau(std::uint64_t first_window, double tolerance)
      : window_(first_window), tolerance_(tolerance) {}

  // True if this value ends the second window in a row that fell by no more than the tolerance.
  bool is_reached(double value) {
    sum_ += value;
    if (++count_ < window_) return false;
    const double mean = sum_ / static_cast<double>(count_);
    level_windows_ = last_mean_ - mean <= tolerance_ ? level_windows_ + 1 : 0;
    last_mean_ = mean;
    sum_ = 0;
    count_ = 0;
    window_ += window_ / 8;
    return level_windows_ >= 2;
  }

 private:
  std::uint64_t window_;
  double tolerance_;
  std::uint64_t count_ = 0;
  double sum_ = 0;
  double last_mean_ = INFINITY;
  int level_windows_ = 0;
};

}  // namespace ketwarp::detail
