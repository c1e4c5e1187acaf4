#include "algorithms/optimizers/defaults.hpp"

namespace ketwarp::detail {

MinimizeOptions with_defaults(MinimizeOptions options, const SearchDefaults& defaults) {
  const bool is_sampled = defaults.evaluation.shots != 0;
  options.optimizer = choose_optimizer(options.optimizer, defaults.evaluation);
  options.max_iterations =
      options.max_iterations.value_or(is_sampled ? kMaxSampledIterations : kMaxIterations);
  double tolerance = 1e-5;
  if (options.optimizer == Optimizer::lbfgs && !is_sampled)
    tolerance = defaults.lbfgs_tolerance.value_or(tolerance);
  if (defaults.precision == Precision::complex64) tolerance = 1e-4;
  options.relative_tolerance = options.relative_tolerance.value_or(tolerance);
  options.check = options.check.value_or(defaults.check);
  return options;
}

}  // namespace ketwarp::detail
