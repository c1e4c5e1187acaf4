#include "algorithms/optimizers/box.hpp"

#include <cmath>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {

ParameterBox::ParameterBox(const std::vector<Interval>& bounds, std::size_t parameters) {
  if (bounds.size() > 1 && bounds.size() != parameters) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("there are {} bounds for {} parameters: give one for all, or one for each",
                            bounds.size(), parameters));
  }
  const Interval everything;
  for (std::size_t i = 0; i < parameters; ++i) {
    const auto [least, most] = bounds.empty() ? everything : bounds[std::min(i, bounds.size() - 1)];
    if (!(least <= most) || least == everything.upper || most == everything.lower) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("no number lies in the bounds {} to {}", least, most));
    }
    lower.push_back(least);
    upper.push_back(most);
    is_bounded = is_bounded || std::isfinite(least) || std::isfinite(most);
  }
}

void ParameterBox::clamp(std::span<double> point) const {
  for (std::size_t i = 0; i < point.size(); ++i) point[i] = clamp(i, point[i]);
}

double ParameterBox::largest_free_derivative(std::span<const double> point,
                                             std::span<const double> gradient) const {
  double largest = 0;
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (!blocks(i, point[i], gradient[i])) largest = std::max(largest, std::abs(gradient[i]));
  }
  return largest;
}

}  // namespace ketwarp::detail
