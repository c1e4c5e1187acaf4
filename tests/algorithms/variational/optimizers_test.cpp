// What every optimiser promises.
#include <malloc.h>

#include <stdexcept>

#include "tests/algorithms/variational/bowl.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using Point = std::span<const double>;

class EachOptimizer : public ::testing::TestWithParam<Optimizer> {
 protected:
  static MinimizeResult search(const CostFunction& cost, MinimizeOptions options = {}) {
    options.optimizer = GetParam();
    return minimize(cost, kBowlStart, options);
  }
};
INSTANTIATE_TEST_SUITE_P(, EachOptimizer, ::testing::ValuesIn(kOptimizers), optimizer_test_name);

TEST_P(EachOptimizer, FindsTheMinimumAndCountsItsWork) {
  std::uint64_t calls = 0;
  const MinimizeResult result = search(bowl_cost([&](Point, double&) { ++calls; }));
  EXPECT_TRUE(result.converged());
  for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(result.parameters[i], kBowlMinimum[i], 1e-3);
  EXPECT_EQ(result.energy, bowl(result.parameters, {}));
  EXPECT_EQ(result.evaluations, calls);
  EXPECT_EQ(result.largest_derivative.has_value(), needs_gradient(GetParam()));
}

TEST_P(EachOptimizer, NeverLeavesItsBounds) {
  // The start is outside the first, and the last holds its parameter still.
  const std::vector<Interval> bounds = {{.upper = 0.1}, {-5, 5}, {0.25, 0.25}};
  const auto expect_inside = [&](Point x, double&) {
    for (std::size_t i = 0; i < 3; ++i)
      ASSERT_TRUE(x[i] >= bounds[i].lower && x[i] <= bounds[i].upper) << x[i];
  };
  const MinimizeResult result = search(bowl_cost(expect_inside), {.bounds = bounds});
  EXPECT_TRUE(result.converged());
  const double slack = GetParam() == Optimizer::spsa ? 2e-2 : 1e-4;
  EXPECT_NEAR(result.parameters[0], 0.1, slack);
  EXPECT_NEAR(result.parameters[1], -0.15, slack);
}

TEST_P(EachOptimizer, HasNothingToDoWhereAllBoundsAreEqual) {
  const MinimizeResult result = search(bowl_cost(), {.bounds = {{2, 2}}});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.parameters, std::vector(3, 2.0));
}

TEST_P(EachOptimizer, WorksWithOneParameterAndOnALevelFunction) {
  for (const double scale : {1.0, 0.0}) {
    const auto parabola = [scale](Point x, std::span<double> gradient) {
      if (!gradient.empty()) gradient[0] = 2 * scale * (x[0] - 1);
      return scale * (x[0] - 1) * (x[0] - 1);
    };
    const auto tensor = [](Point) { return Array::identity(1, DType::complex128); };
    const MinimizeResult result = minimize({.evaluate = parabola, .geometric_tensor = tensor},
                                           std::vector{0.23}, {.optimizer = GetParam()});
    EXPECT_LT(result.energy, 1e-8);
    EXPECT_LT(result.iterations, 2000U);
  }
}

TEST_P(EachOptimizer, StopsAtItsLimits) {
  for (const std::uint64_t limit : {0, 2}) {
    const MinimizeResult result = search(bowl_cost(), {.max_iterations = limit});
    EXPECT_EQ(result.reason, StopReason::iteration_limit);
    EXPECT_EQ(result.iterations, limit);
  }
  const MinimizeResult result = search(bowl_cost(), {.max_evaluations = 4});
  EXPECT_EQ(result.reason, StopReason::evaluation_limit);
  EXPECT_TRUE(result.evaluations >= 4 && result.evaluations <= 6) << result.evaluations;
}

TEST_P(EachOptimizer, StopsAtOnceWhenTheCallbackAsks) {
  std::uint64_t calls = 0;
  std::uint64_t seen = 0;
  const auto callback = [&](const SearchPoint& point) {
    EXPECT_EQ(point.iterations, seen++);
    EXPECT_EQ(point.energy, bowl(point.parameters, {}));
    EXPECT_EQ(point.evaluations, calls);
    return point.iterations < 3;
  };
  const MinimizeResult result = search(bowl_cost([&](Point, double&) { ++calls; }), {.callback = callback});
  EXPECT_EQ(result.reason, StopReason::callback);
  EXPECT_EQ(seen, 4U);
  EXPECT_EQ(result.evaluations, calls);
}

TEST_P(EachOptimizer, PassesOnTheCallersException) {
  int calls = 0;
  const auto fail = [&](Point, double&) {
    if (++calls == 4) throw std::range_error("mine");
  };
  EXPECT_THROW(search(bowl_cost(fail)), std::range_error);
  EXPECT_EQ(calls, 4);
}

TEST_P(EachOptimizer, NeverTakesANaNForAnAnswer) {
  int calls = 0;
  const CostFunction cost = bowl_cost([&](Point, double& value) { value = ++calls > 3 ? NAN : value; });
  if (GetParam() == Optimizer::lbfgs) {
    const MinimizeResult result = search(cost);
    EXPECT_EQ(result.reason, StopReason::stalled);
    EXPECT_EQ(result.energy, bowl(result.parameters, {}));
  } else {
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, "not finite after iteration", [&] { return search(cost); }));
  }
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "starting point", [&] { return search(cost); }));
}

TEST_P(EachOptimizer, EndsASampledSearchWithAnUnbiasedEstimate) {
  constexpr double kNoise = 0.01;
  constexpr int kRuns = 16;
  const CostFunction cost = sampled_bowl_cost(kNoise);
  double mean_error = 0;
  double mean_excess = 0;
  for (std::uint64_t seed = 0; seed < kRuns; ++seed) {
    const MinimizeResult result = search(cost, {.max_iterations = 300, .seed = seed});
    const double truth = bowl(result.parameters, {});
    EXPECT_EQ(result.standard_error, kNoise);
    mean_error += (result.energy - truth) / kRuns;
    mean_excess += (truth + 1) / kRuns;
  }
  EXPECT_LT(std::abs(mean_error), 3.5 * kNoise / std::sqrt(kRuns));
  EXPECT_LT(mean_excess, 5 * kNoise);
  expect_same_result(search(cost, {.max_iterations = 20, .seed = 3}),
                     search(cost, {.max_iterations = 20, .seed = 3}));
}

TEST(Optimizers, RefuseWhatTheyCannotDo) {
  const auto refuses = [](std::string_view words, const MinimizeOptions& options, const CostFunction& cost) {
    return fails_with(ErrorKind::invalid_input, words, [&] { return minimize(cost, kBowlStart, options); });
  };
  EXPECT_TRUE(refuses("needs a gradient", {}, {.evaluate = bowl, .has_gradient = false}));
  EXPECT_TRUE(refuses("geometric tensor", {.optimizer = Optimizer::natural_gradient}, {.evaluate = bowl}));
  EXPECT_TRUE(refuses("evaluate", {}, {}));
  EXPECT_TRUE(refuses("2 bounds for 3", {.bounds = {{}, {}}}, bowl_cost()));
  EXPECT_TRUE(refuses("no number lies", {.bounds = {{1, 0}}}, bowl_cost()));
  EXPECT_TRUE(refuses("no number lies", {.bounds = {{NAN, 0}}}, bowl_cost()));
  EXPECT_TRUE(refuses("learning rate", {.learning_rate = -1}, bowl_cost()));
}

TEST(Optimizers, TheNaturalGradientUndoesABadScale) {
  // With the Hessian as the metric, a rate of 1 is Newton's method.
  std::vector<double> hessian = {2, 1, 0, 1, 4, 0, 0, 0, 1};
  CostFunction cost = bowl_cost();
  cost.geometric_tensor = [&](Point) { return Array::wrap(hessian.data(), {3, 3}, DType::float64); };
  const MinimizeResult result =
      minimize(cost, std::vector{1.0, 0.5, 1.0},
               {.optimizer = Optimizer::natural_gradient, .learning_rate = 1, .regularization = 1e-12});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.iterations, 1U);
}

TEST_P(EachOptimizer, LeaksNothingFromOneSearchToTheNext) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::uint64_t calls = 0;
  std::size_t early = 0;
  std::size_t most = 0;
  const CostFunction cost = bowl_cost([&](Point, double&) {
    if (++calls % 500 == 0) most = std::max(most, in_use());
    if (calls == 5000) early = most;
  });
  while (calls < 20'000) static_cast<void>(search(cost, {.max_evaluations = 2000, .tolerance = 0}));
  EXPECT_LE(most, early + 16384);
}

}  // namespace
}  // namespace ketwarp::test
