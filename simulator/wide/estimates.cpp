#include "simulator/wide/estimates.hpp"

#include <utility>

#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {

ShotResults estimates_of(PlacedPieces pieces, const Circuit& circuit, std::span<const double> parameters,
                         const EvaluationOptions& use) {
  std::vector<double> values(pieces.sums.size());
  std::vector<double> errors(values.size());
  const ChosenEvaluator chosen = evaluator_of(std::move(pieces), circuit, 1, use);
  chosen.evaluator->evaluate({.rows = 1, .points = parameters, .values = values, .standard_errors = errors});
  ShotResults results = {.backend = chosen.options.backend, .warnings = chosen.all_warnings()};
  for (std::size_t k = 0; k < values.size(); ++k)
    results.expectations.push_back({finite_result(values[k]), errors[k]});
  return results;
}

}  // namespace ketwarp::detail
