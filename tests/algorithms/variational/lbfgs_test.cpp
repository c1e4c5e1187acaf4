#include <ketwarp/minimize.hpp>

#include <cmath>

#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using Values = std::vector<double>;

MinimizeResult minimize_lbfgs(const decltype(CostFunction::evaluate)& function, std::span<const double> start,
                              const MinimizeOptions& options) {
  return minimize({.evaluate = function}, start, options);
}

double rosenbrock(std::span<const double> x, std::span<double> gradient) {
  double value = 0;
  for (std::size_t i = 0; i < x.size(); i += 2) {
    const double valley = x[i + 1] - x[i] * x[i];
    value += 100 * valley * valley + (1 - x[i]) * (1 - x[i]);
    gradient[i] = -400 * x[i] * valley - 2 * (1 - x[i]);
    gradient[i + 1] = 200 * valley;
  }
  return value;
}

const Values kStart = {-1.2, 1, 0.5, -2};

void expect_consistent(const SearchPoint& point) {
  Values gradient(point.parameters.size());
  EXPECT_EQ(point.energy, rosenbrock(point.parameters, gradient));
  EXPECT_EQ(point.gradient, gradient);
}

TEST(Lbfgs, FindsTheMinimumAndCountsItsWork) {
  std::uint64_t calls = 0;
  const auto counted = [&](std::span<const double> x, std::span<double> gradient) {
    ++calls;
    return rosenbrock(x, gradient);
  };
  const MinimizeResult result = minimize_lbfgs(counted, kStart, {.tolerance = 1e-9});
  ASSERT_TRUE(result.converged());
  for (const double x : result.parameters) EXPECT_NEAR(x, 1, 1e-8);
  EXPECT_LE(result.largest_derivative.value(), 1e-9);
  EXPECT_EQ(result.evaluations, calls);
  EXPECT_LT(calls, 150U);
  expect_consistent(result);
}

TEST(Lbfgs, ConvergesWhereValuesHaveBecomeNoise) {
  const auto in_single_precision = [](std::span<const double> x, std::span<double> gradient) {
    return static_cast<float>(75 + rosenbrock(x, gradient)) + 1e-5 * std::sin(1e9 * x[0]);
  };
  EXPECT_TRUE(minimize_lbfgs(in_single_precision, kStart, {.tolerance = 1e-7}).converged());
}

TEST(Lbfgs, StopsAtTheIterationLimit) {
  for (const std::uint64_t limit : {0, 3}) {
    const MinimizeResult result = minimize_lbfgs(rosenbrock, kStart, {.max_iterations = limit});
    EXPECT_EQ(result.reason, StopReason::iteration_limit);
    EXPECT_EQ(result.iterations, limit);
    EXPECT_EQ(result.parameters == kStart, limit == 0);
    expect_consistent(result);
  }
}

TEST(Lbfgs, TheCallbackSeesEveryIterationAndCanStop) {
  Values energies;
  const auto callback = [&](const SearchPoint& point) {
    EXPECT_EQ(point.iterations, energies.size());
    expect_consistent(point);
    energies.push_back(point.energy);
    return point.iterations < 5;
  };
  const MinimizeResult result = minimize_lbfgs(rosenbrock, kStart, {.callback = callback});
  EXPECT_EQ(result.reason, StopReason::callback);
  EXPECT_EQ(energies.size(), 6U);
  EXPECT_LE(result.energy, energies.back());
}

TEST(Lbfgs, NoParametersIsConvergedAtOnce) {
  const MinimizeResult result = minimize_lbfgs([](auto, auto) { return 2.5; }, {}, {});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.energy, 2.5);
  EXPECT_EQ(result.evaluations, 1U);
}

TEST(Lbfgs, AKinkStallsAtTheLowestPointAndIsNotCalledConverged) {
  const auto kink = [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = std::copysign(1, x[0]);
    return std::abs(x[0]);
  };
  const MinimizeResult result = minimize_lbfgs(kink, Values{2.7}, {});
  EXPECT_EQ(result.reason, StopReason::stalled);
  EXPECT_LT(result.energy, 1e-3);
  EXPECT_EQ(result.largest_derivative, 1);
}

TEST(Lbfgs, AToleranceBelowTheNoiseStallsSoon) {
  const auto noisy = [](std::span<const double> x, std::span<double> gradient) {
    const double value = 1 + rosenbrock(x, gradient);
    for (std::size_t i = 0; i < x.size(); ++i) gradient[i] += 1e-7 * std::sin(1e15 * x[i]);
    return value;
  };
  const MinimizeResult result = minimize_lbfgs(noisy, kStart, {.tolerance = 0});
  EXPECT_EQ(result.reason, StopReason::stalled);
  EXPECT_NEAR(result.energy, 1, 1e-10);
  EXPECT_LT(result.iterations, 1000U);
}

TEST(Lbfgs, StepsBackFromOutsideTheDomain) {
  for (const bool throws : {false, true}) {
    const auto bounded = [throws](std::span<const double> x, std::span<double> gradient) {
      if (throws && x[0] <= 0) throw Error(ErrorKind::invalid_input, "outside");
      gradient[0] = 10 - 1 / x[0];
      return 10 * x[0] - std::log(x[0]);
    };
    const MinimizeResult result = minimize_lbfgs(bounded, Values{0.5}, {});
    EXPECT_TRUE(result.converged());
    EXPECT_NEAR(result.parameters[0], 0.1, 1e-6);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, throws ? "outside" : "starting point",
                           [&] { return minimize_lbfgs(bounded, Values{-1}, {}); }));
  }
}

TEST(Lbfgs, PassesOnADeviceFault) {
  int calls = 0;
  const auto failing = [&](std::span<const double> x, std::span<double> gradient) {
    if (++calls == 4) throw Error(ErrorKind::device_fault, "lost");
    return rosenbrock(x, gradient);
  };
  EXPECT_TRUE(
      fails_with(ErrorKind::device_fault, "lost", [&] { return minimize_lbfgs(failing, kStart, {}); }));
}

TEST(Lbfgs, RefusesAToleranceThatIsNoNumber) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "tolerance",
                         [] { return minimize_lbfgs(rosenbrock, kStart, {.tolerance = NAN}); }));
}

}  // namespace
}  // namespace ketwarp::test
