#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <ketwarp/minimize.hpp>

namespace ketwarp::detail {

// The bounds of each parameter.
struct ParameterBox {
  // Refuses a wrong number of intervals, or an empty one.
  ParameterBox(const std::vector<Interval>& bounds, std::size_t parameters);

  [[nodiscard]] double clamp(std::size_t i, double x) const { return std::clamp(x, lower[i], upper[i]); }
  void clamp(std::span<double> point) const;
  // Whether descent along this derivative would leave the box at once.
  [[nodiscard]] bool blocks(std::size_t i, double x, double derivative) const {
    return derivative > 0 ? x <= lower[i] : derivative < 0 && x >= upper[i];
  }
  [[nodiscard]] double largest_free_derivative(std::span<const double> point,
                                               std::span<const double> gradient) const;

  std::vector<double> lower;
  std::vector<double> upper;
  bool is_bounded = false;
};

}  // namespace ketwarp::detail
