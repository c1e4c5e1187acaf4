#pragma once

#include <algorithm>
#include <cmath>

#include <ketwarp/objective.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {

// Welford's method, with weights.
class RunningMean {
 public:
  void add(double value, double weight = 1) {
    count_ += weight;
    const double step = value - mean_;
    mean_ += step * (weight / count_);
    squares_ += weight * step * (value - mean_);
  }

  // The mean of the others, for one of the values.
  [[nodiscard]] double without(double value) const { return mean_ + ((mean_ - value) / (count_ - 1)); }

  [[nodiscard]] Estimate estimate() const {
    return {finite_result(mean_),
            count_ > 1 ? std::sqrt(std::max(squares_, 0.0) / (count_ - 1) / count_) : HUGE_VAL};
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace ketwarp::detail
