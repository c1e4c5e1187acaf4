#include "simulator/reductions/value_products.hpp"

#include <cmath>

namespace ketwarp::detail {

double PieceValues::combine(std::span<const ValueProduct> sum, double weight,
                            std::span<double> slopes) const {
  double total = 0;
  std::vector<double> before;
  for (const auto& [coefficient, factors] : sum) {
    before.assign(1, coefficient);
    for (const ValuePlace& factor : factors) before.push_back(before.back() * values[index_of(factor)]);
    total += before.back();
    double after = weight;
    for (std::size_t k = factors.size(); weight != 0 && k-- > 0;) {
      slopes[index_of(factors[k])] += before[k] * after;
      after *= values[index_of(factors[k])];
    }
  }
  return total;
}

Estimate PieceValues::estimate(std::span<const ValueProduct> sum, std::span<const double> errors) const {
  std::vector<double> slopes(errors.size());
  Estimate found = {combine(sum, errors.empty() ? 0 : 1, slopes)};
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    if (slopes[i] != 0) found.standard_error = std::hypot(found.standard_error, slopes[i] * errors[i]);
  }
  return found;
}

}  // namespace ketwarp::detail
