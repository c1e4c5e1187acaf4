#include "simulator/wide/estimates.hpp"

#include <utility>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/wide/run_part.hpp"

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

ShotResults estimates_of(const ShotParts& cones, const Circuit& circuit, std::span<const double> parameters,
                         const ShotRequest& request, const Options& options) {
  ShotResults results;
  if (cones.parts().empty()) results.backend = choose_backend(options, {.qubits = 1}).backend;
  std::vector<std::size_t> starts;
  std::vector<double> values;
  std::vector<double> errors;
  for (std::size_t index = 0; index < cones.parts().size(); ++index) {
    const ShotRequest own = {.shots = request.shots,
                             .seed = split_mix(~request.seed, index),
                             .counts = false,
                             .observables = cones.parts()[index].observables,
                             .method = request.method,
                             .memory_budget = request.memory_budget};
    const ShotResults found = run_shot_part(cones, index, circuit, parameters, own, options);
    if (index == 0) results.backend = found.backend;
    merge_warnings(results.warnings, found.warnings);
    starts.push_back(values.size());
    for (const auto& [value, error] : found.expectations) {
      values.push_back(value);
      errors.push_back(error);
    }
  }
  merge_warnings(results.warnings, cones.warnings());
  const PieceValues all = {values,
                           [&](const ValuePlace& place) { return starts[place.piece] + place.observable; }};
  for (const std::vector<ValueProduct>& sum : cones.sums()) {
    const Estimate found = all.estimate(sum, errors);
    results.expectations.push_back({finite_result(found.value), found.standard_error});
  }
  return results;
}

}  // namespace ketwarp::detail
