#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace ketwarp::detail {

// The largest |a[i] - b[i]|. A NaN counts as infinite, since std::max would drop it.
template <typename Range, typename OtherRange>
[[nodiscard]] double largest_difference(const Range& a, const OtherRange& b) {
  double largest = 0;
  for (std::size_t i = 0; i < std::size(a); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace ketwarp::detail
