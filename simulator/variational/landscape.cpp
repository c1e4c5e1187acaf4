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
  const auto row = [parameters](auto table, std::size_t i) {
    return table.subspan(i * parameters, parameters);
  };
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

SearchLandscape landscape_of(Batch& batch) {
  if (batch.observable_count() != 1) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a search needs a batch of one observable, not {}", batch.observable_count()));
  }
  SearchLandscape landscape = {
      .parameters = batch.parameter_count(),
      .values = [&batch](Points points, Table values) { batch.values(points, values); },
      .gradients = std::bind_front(&Batch::jacobians, &batch),
      .geometric_tensor = std::bind_front(&Batch::geometric_tensor, &batch)};
  if (batch.is_sampled()) {
    landscape.reseed = std::bind_front(&Batch::reseed, &batch);
    landscape.estimates = std::bind_front(&Batch::values, &batch);
  }
  return landscape;
}

CostFunction cost_of(Objective& objective) {
  CostFunction cost = {.evaluate = std::ref(objective),
                       .geometric_tensor = std::bind_front(&Objective::geometric_tensor, &objective)};
  if (objective.is_sampled()) {
    cost.reseed = std::bind_front(&Objective::reseed, &objective);
    cost.estimate = std::bind_front(&Objective::estimate, &objective);
  }
  return cost;
}

}  // namespace ketwarp::detail
