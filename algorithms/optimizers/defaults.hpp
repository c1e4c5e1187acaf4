// What a search takes where its caller says nothing.
#pragma once

#include <ketwarp/minimize.hpp>

namespace ketwarp::detail {

// What a workflow knows of its problem. These values are those of a plain minimize().
struct SearchDefaults {
  EvaluationOptions evaluation = {};  // with shots, if values are sampled
  Precision precision = Precision::complex128;
  std::optional<double> lbfgs_tolerance = {};  // for exact values in double precision
  MinimumCheck check = MinimumCheck::always;
};

// Sets the optimiser, the limit on iterations, the relative tolerance and the check. The code below needs
// that.
[[nodiscard]] MinimizeOptions with_defaults(MinimizeOptions options, const SearchDefaults& defaults = {});

// The number that the caller gave, whether it is absolute or relative.
[[nodiscard]] inline double stated_tolerance(const MinimizeOptions& options) {
  return options.tolerance.value_or(*options.relative_tolerance);
}
// For energies and their derivatives.
[[nodiscard]] inline double energy_tolerance(const MinimizeOptions& options, double energy_unit) {
  return options.tolerance.value_or(*options.relative_tolerance * energy_unit);
}

}  // namespace ketwarp::detail
