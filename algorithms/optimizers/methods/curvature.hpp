#pragma once

#include <memory>
#include <span>
#include <vector>

#include "algorithms/optimizers/box.hpp"

namespace ketwarp::detail {

// What L-BFGS knows of the second derivatives.
class CurvatureModel {
 public:
  virtual ~CurvatureModel() = default;

  [[nodiscard]] virtual bool is_empty() const = 0;
  virtual void forget() = 0;
  // The product of the two must be positive.
  virtual void learn(std::span<const double> step, std::span<const double> gradient_change) = 0;
  // The step to the model's minimum within the bounds, unless it is empty.
  virtual void propose(std::span<const double> point, std::span<const double> gradient,
                       std::span<double> step) = 0;
};

// The limited-memory models of LBFGS++.
[[nodiscard]] std::unique_ptr<CurvatureModel> make_curvature_model(const ParameterBox& box);
// The same without bounds, from positive estimates of the second derivative by each parameter.
[[nodiscard]] std::unique_ptr<CurvatureModel> make_curvature_model(std::span<const double> curvatures);

// The whole inverse Hessian of BFGS, for a sequence of searches without bounds, each with more parameters.
class GrowingCurvature final : public CurvatureModel {
 public:
  // With an estimate of its second derivative, which is positive.
  void insert_parameter(std::size_t place, double curvature);
  // For parameters that come in like layers of `width`, and are stretched over one more. Each takes a mix of
  // what is known of its own layer and of the one before.
  void add_layer(std::size_t width);

  [[nodiscard]] bool is_empty() const override { return is_empty_; }
  void forget() override;
  void learn(std::span<const double> step, std::span<const double> gradient_change) override;
  void propose(std::span<const double> point, std::span<const double> gradient,
               std::span<double> step) override;

 private:
  std::vector<double> estimates_;
  std::vector<std::vector<double>> inverse_;
  bool is_empty_ = false;
};

}  // namespace ketwarp::detail
