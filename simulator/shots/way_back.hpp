// A noisy circuit at given angles, as the adjoint method takes it.
#pragma once

#include <span>
#include <vector>

#include "simulator/lowering/pair_form.hpp"
#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {

// lambda goes back through the adjoint of an outcome, and psi through its inverse.
struct OutcomeBack {
  Matrix adjoint;
  Matrix inverse;
  double growth = 1;  // of psi's rounding errors by that; infinite if there is no inverse
};

struct StepBack {
  Primitive inverse = {};                  // of a gate
  Matrix on_one_qubit = {};                // the same, if it touches only one
  std::vector<OutcomeBack> outcomes = {};  // of a channel
  Angle angle = {};
  PairForm generator = {};  // if that is variable
};

// `variable` has the steps as they were lowered, and `constant` with the angles in place.
[[nodiscard]] std::vector<StepBack> way_back(std::span<const ShotStep> variable,
                                             std::span<const ShotStep> constant);

}  // namespace ketwarp::detail
