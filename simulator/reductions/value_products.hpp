// An expectation value, as a sum of products of those of independent pieces.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <ketwarp/objective.hpp>

namespace ketwarp::detail {

struct ValuePlace {
  std::size_t piece = 0;
  std::size_t row = 0;
  std::size_t observable = 0;

  auto operator<=>(const ValuePlace&) const = default;
};

struct ValueProduct {
  double coefficient = 0;
  std::vector<ValuePlace> factors = {};
};

// The values of all pieces, in one table.
struct PieceValues {
  std::span<const double> values;
  std::function<std::size_t(const ValuePlace&)> index_of;

  // Adds the sum's derivative by each value to `slopes`, times `weight`, and returns the sum.
  double combine(std::span<const ValueProduct> sum, double weight, std::span<double> slopes) const;
  // The values' standard errors, if there are any, are carried to first order, as independent ones.
  [[nodiscard]] Estimate estimate(std::span<const ValueProduct> sum, std::span<const double> errors) const;
};

}  // namespace ketwarp::detail
