#include <numbers>

#include <gtest/gtest.h>

#include "tests/algorithms/qaoa/brute_force.hpp"

namespace ketwarp::test {
namespace {

using std::numbers::pi;

// The table and the optimum are true values, and no point of a plain grid up to `last_gamma` is better.
void expect_global_optimum(const QaoaProblem& problem, double last_gamma, int steps) {
  const QaoaLandscape landscape = qaoa_landscape(problem, kCpu);
  const BruteForce brute(problem);
  const double tolerance = 1e-10 * (1 + std::abs(brute.optimum()));
  EXPECT_TRUE(landscape.is_global);
  EXPECT_NEAR(landscape.best_value, brute.mean(std::array{landscape.best_gamma, landscape.best_beta}),
              tolerance);
  EXPECT_GE(landscape.best_gamma, landscape.gammas.front());
  EXPECT_LE(landscape.best_gamma, landscape.gammas.back() * (1 + 1e-4));
  const std::size_t columns = landscape.betas.size();
  ASSERT_EQ(landscape.values.size(), landscape.gammas.size() * columns);
  for (std::size_t i = 0; i < landscape.values.size(); i += 37) {
    EXPECT_NEAR(landscape.values[i],
                brute.mean(std::array{landscape.gammas[i / columns], landscape.betas[i % columns]}),
                tolerance);
  }
  const double sign = problem.goal == Goal::maximize ? -1 : 1;
  double lowest = HUGE_VAL;
  for (int step = 0; step < steps; ++step) {
    for (int k = 0; k < 40; ++k)
      lowest = std::min(lowest, sign * brute.mean(std::array{last_gamma * step / steps, pi * k / 40}));
  }
  EXPECT_LE(sign * landscape.best_value, lowest + (10 * tolerance));
}

TEST(QaoaLandscape, OfAnEvenRingHasTheKnownOptimum) {
  Graph ring = {.vertices = 40};
  for (int u = 0; u < ring.vertices; ++u) ring.edges.push_back({u, (u + 1) % ring.vertices});
  const QaoaLandscape landscape = qaoa_landscape(max_cut(ring), kCpu);
  EXPECT_NEAR(landscape.best_value, 30, 1e-9);
  EXPECT_NEAR(landscape.best_gamma, pi / 4, 1e-5);
  EXPECT_NEAR(landscape.best_beta, pi / 8, 1e-5);
}

TEST(QaoaLandscape, HasTheGlobalOptimumOfWeightedCuts) {
  expect_global_optimum(max_cut({.vertices = 4, .edges = {{0, 1}, {1, 2}, {0, 2}}}), 2 * pi, 100);
  expect_global_optimum(max_cut(ring_with_chords(5, {0.25, -1.5, 2})), 8 * pi, 400);
  expect_global_optimum(max_cut(ring_with_chords(4, {-1, -2})), 2 * pi, 100);
  expect_global_optimum(max_cut({.vertices = 3, .edges = {{0, 1, 0.3}, {1, 2, 1.7}, {0, 2, 2.53}}}), 100 * pi,
                        3000);
  expect_global_optimum(max_cut({.vertices = 3, .edges = {{0, 1, 1}, {1, 2, 300}}}), pi, 3000);
  expect_global_optimum(max_cut({.vertices = 3}), pi, 2);
}

TEST(QaoaLandscape, HasTheGlobalOptimumOfOtherCosts) {
  for (const char* text : {"Z0 - 0.5 Z1 + 1.5 Z0 Z1 - Z1 Z2 + 0.5 Z0 Z2 + 3", "Z0 Z1 Z2 - 0.5 Z1 Z3 + 1.5 Z0",
                           "Z0 Z1 Z2 Z3 + 0.5 Z0 Z1 - Z1 Z2"}) {
    SCOPED_TRACE(text);
    expect_global_optimum({.cost = parse_pauli_sum(text)}, 2 * pi, 300);
    expect_global_optimum({.cost = parse_pauli_sum(text), .goal = Goal::maximize}, 2 * pi, 300);
  }
}

TEST(QaoaLandscape, LooksFarBeyondTwoPi) {
  // Each edge alone is cut for certain where weight times gamma is an odd multiple of pi / 2.
  const QaoaLandscape landscape =
      qaoa_landscape(max_cut({.vertices = 4, .edges = {{0, 1, 1.01}, {2, 3, 0.37}}}), kCpu);
  EXPECT_NEAR(landscape.best_value, 1.38, 1e-9);
  EXPECT_NEAR(landscape.best_gamma, 50 * pi, 1e-4);
}

TEST(QaoaLandscape, SaysWhenThereIsNoPeriod) {
  const QaoaLandscape landscape =
      qaoa_landscape(max_cut({.vertices = 4, .edges = {{0, 1, 1}, {2, 3, std::numbers::sqrt2}}}), kCpu);
  EXPECT_FALSE(landscape.is_global);
  EXPECT_NEAR(landscape.best_value, 1 + std::numbers::sqrt2, 1e-6);
}

}  // namespace
}  // namespace ketwarp::test
