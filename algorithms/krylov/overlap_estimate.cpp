#include "algorithms/krylov/overlap_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ketwarp::detail {

OverlapEstimate::OverlapEstimate(int capacity, double rounding)
    : rounding_(rounding), overlaps_(capacity, std::vector<double>(capacity)) {}

double OverlapEstimate::extend(const ProjectedMatrix& projected, int newest, double length) {
  double largest = 0;
  for (int i = 0; i <= newest; ++i) {
    // <H v(i)|v(newest)> less <v(i)|H v(newest)>, as far as the matrix accounts for them.
    double sum = 0;
    for (int k = 0; k <= newest; ++k)
      sum += (projected.at(k, i) * overlaps_[newest][k]) - (projected.at(k, newest) * overlaps_[k][i]);
    set(newest + 1, i, (sum + std::copysign(rounding_, sum)) / length);
    largest = std::max(largest, std::abs(overlaps_[newest + 1][i]));
  }
  return largest;
}

void OverlapEstimate::clear(int index) {
  for (int i = 0; i < index; ++i) set(index, i, rounding_);
}

void OverlapEstimate::restart(std::span<const std::vector<double>> combinations, int last) {
  const std::vector<std::vector<double>> before = overlaps_;
  const auto dot = [](const std::vector<double>& weights, const std::vector<double>& overlaps) {
    return std::inner_product(weights.begin(), weights.end(), overlaps.begin(), 0.0);
  };
  const auto count = static_cast<int>(combinations.size());
  for (int i = 0; i < count; ++i) {
    std::vector<double> with_each(last + 1);
    for (int k = 0; k <= last; ++k) with_each[k] = dot(combinations[i], before[k]);
    for (int j = 0; j < i; ++j) set(i, j, dot(combinations[j], with_each));
    set(i, count, with_each[last]);
  }
}

}  // namespace ketwarp::detail
