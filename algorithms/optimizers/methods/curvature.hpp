#pragma once

#include <memory>
#include <span>

#include "algorithms/optimizers/box.hpp"

namespace ketwarp::detail {

// The limited-memory models of LBFGS++.
class CurvatureModel {
 public:
  virtual ~CurvatureModel() = default;

  virtual void forget() = 0;
  // The product of the two must be positive.
  virtual void learn(std::span<const double> step, std::span<const double> gradient_change) = 0;
  // The step to the model's minimum within the bounds, once it has learnt something.
  virtual void propose(std::span<const double> point, std::span<const double> gradient,
                       std::span<double> step) = 0;
};

[[nodiscard]] std::unique_ptr<CurvatureModel> make_curvature_model(const ParameterBox& box);

}  // namespace ketwarp::detail
