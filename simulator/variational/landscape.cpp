#include "simulator/variational/landscape.hpp"

#include <fmt/core.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/error.hpp>

namespace ketwarp::detail {

using Points = SearchLandscape::Points;
using Table = SearchLandscape::Table;

SearchLandscape landscape_of(const CostFunction& function, std::size_t parameters) {
  if (!function.evaluate || (function.reseed == nullptr) != (function.estimate == nullptr)) {
    throw Error(ErrorKind::invalid_input,
                "a cost function needs `evaluate`, and both or neither of `reseed` and `estimate`");
  }
  const auto row = [parameters](auto table, std::size_t i) { return table.subspan(i * parameters, parameters); };
  SearchLandscape landscape = {
      .parameters = parameters, .geometric_tensor = function.geometric_tensor, .reseed = function.reseed};
  landscape.values = [&function, row](Points points, Table values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = function.evaluate(row(points, i), {});
  };
  if (function.has_gradient) {
    landscape.gradients = [&function, row](Points points, Table values, Table gradients) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = function.evaluate(row(points, i), row(gradients, i));
      }
    };
  }
  if (function.estimate) {
    landscape.estimates = [&function, row](Points points, Table values, Table standard_errors) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Estimate estimate = function.estimate(row(points, i));
        values[i] = estimate.value;
        standard_errors[i] = estimate.standard_error;
      }
    };
  }
  return landscape;
}

CostFunction cost_of(Objective& objective) {
  return {.evaluate = [&objective](Points point, Table gradient) {
    return gradient.empty() ? objective.value(point) : objective.value_and_gradient(point, gradient);
  }};
}

}  // namespace ketwarp::detail
