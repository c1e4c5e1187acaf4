// A function with a known minimum, for tests of every optimiser.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include <ketwarp/minimize.hpp>

namespace ketwarp::test {

inline const std::vector<double> kBowlStart = {1.5, -1, 0.25};
inline const std::vector<double> kBowlMinimum = {0.5, -0.25, 1};  // Where the value is -1.

inline double bowl(std::span<const double> x, std::span<double> gradient) {
  const double a = x[0] - kBowlMinimum[0];
  const double b = x[1] - kBowlMinimum[1];
  const double c = x[2] - kBowlMinimum[2];
  if (!gradient.empty()) std::ranges::copy(std::vector{2 * a + b, 4 * b + a, std::sin(c)}, gradient.begin());
  return a * a + a * b + 2 * b * b - std::cos(c);
}

// `after` may watch the point, or change the value.
inline CostFunction bowl_cost(const std::function<void(std::span<const double>, double&)>& after = nullptr) {
  return {.evaluate =
              [after](std::span<const double> x, std::span<double> gradient) {
                double value = bowl(x, gradient);
                if (after) after(x, value);
                return value;
              },
          .geometric_tensor = [](auto) { return Array::identity(3, DType::complex128); }};
}

inline CostFunction sampled_bowl_cost(double noise) {
  const auto engine = std::make_shared<std::mt19937_64>();
  CostFunction cost = bowl_cost();
  cost.evaluate = [=](std::span<const double> x, std::span<double> gradient) {
    std::normal_distribution normal(0.0, noise);
    const double value = bowl(x, gradient) + normal(*engine);
    for (double& derivative : gradient) derivative += normal(*engine);
    return value;
  };
  cost.reseed = [=](std::uint64_t seed) { engine->seed(seed); };
  cost.estimate = [=, evaluate = cost.evaluate](std::span<const double> x) {
    return Estimate{evaluate(x, {}), noise};
  };
  return cost;
}

inline void expect_same_result(const MinimizeResult& a, const MinimizeResult& b) {
  EXPECT_EQ(a.energy, b.energy);
  EXPECT_EQ(a.parameters, b.parameters);
  EXPECT_EQ(a.iterations, b.iterations);
  EXPECT_EQ(a.evaluations, b.evaluations);
  EXPECT_EQ(a.reason, b.reason);
}

inline constexpr std::array kOptimizers = {Optimizer::lbfgs,           Optimizer::cobyla, Optimizer::bobyqa,
                                           Optimizer::nelder_mead,     Optimizer::adam,   Optimizer::spsa,
                                           Optimizer::natural_gradient};

inline std::string optimizer_test_name(const ::testing::TestParamInfo<Optimizer>& info) {
  std::string name(to_string(info.param));
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace ketwarp::test
