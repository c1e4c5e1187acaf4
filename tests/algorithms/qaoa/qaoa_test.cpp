#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/algorithms/physics/physics_fixture.hpp"
#include "tests/algorithms/qaoa/brute_force.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

class QaoaOn : public Physics {
 protected:
  // Every figure of the result belongs to its angles, and no depth is worse than the one before.
  static QaoaResult expect_consistent(const QaoaProblem& problem, const QaoaOptions& settings) {
    const QaoaResult result = qaoa(problem, settings, options());
    const BruteForce brute(problem);
    const double sign = problem.goal == Goal::maximize ? -1 : 1;
    const double within = 100 * tolerance();
    EXPECT_EQ(result.backend, GetParam().backend);
    EXPECT_EQ(result.stages.size(), settings.depth);
    EXPECT_NEAR(result.optimum, brute.optimum(), 1e-12);
    EXPECT_NEAR(brute.costs().at(result.optimum_bits), result.optimum, 1e-12);
    EXPECT_NEAR(brute.costs().at(result.best_bits), result.best_sampled, 1e-12);
    double before = HUGE_VAL;
    for (const QaoaStage& stage : result.stages) {
      EXPECT_NEAR(stage.expected, brute.mean(stage.parameters), within);
      EXPECT_NEAR(stage.cvar, brute.cvar(stage.parameters, settings.cvar), within);
      EXPECT_NEAR(stage.optimum_probability, brute.optimum_probability(stage.parameters), within);
      EXPECT_LE(sign * stage.cvar, before);
      before = sign * stage.cvar;
    }
    return result;
  }
};

TEST_P(QaoaOn, ReachesTheKnownCutsOfARing) {
  Graph ring = {.vertices = 10};
  for (int u = 0; u < ring.vertices; ++u) ring.edges.push_back({u, (u + 1) % ring.vertices});
  const QaoaResult result = expect_consistent(max_cut(ring), {.depth = 3});
  for (int p = 1; p <= 3; ++p)
    EXPECT_NEAR(result.stages.at(p - 1).expected, 10.0 * ((2 * p) + 1) / ((2 * p) + 2),
                single() ? 1e-3 : 1e-7);
  EXPECT_EQ(result.best_sampled, 10);
}

TEST_P(QaoaOn, MinimisesACostOfHigherOrder) {
  const QaoaResult result = expect_consistent(
      {.cost = parse_pauli_sum("3 Z0 Z1 Z2 - 2 Z1 Z3 + Z0 + 4 Z2 Z3 Z4 - 7")}, {.depth = 2});
  EXPECT_NEAR(result.stages[0].expected, result.landscape.best_value, single() ? 1e-4 : 1e-7);
  EXPECT_LT(result.stages[1].expected, result.stages[0].expected - 0.1);
}

TEST_P(QaoaOn, ImprovesTheTailWithCvar) {
  if (GetParam().backend == Backend::reference) GTEST_SKIP() << "CVaR is refused there";
  const QaoaProblem problem = max_cut(ring_with_chords(11, {0.5, 1.25, -0.75, 2}));
  const QaoaResult result = expect_consistent(problem, {.depth = 2, .cvar = 0.2});
  const std::array best_for_mean = {result.landscape.best_gamma, result.landscape.best_beta};
  EXPECT_GT(result.stages[0].cvar, BruteForce(problem).cvar(best_for_mean, 0.2) + 1e-3);
}

TEST_P(QaoaOn, TakesOddGraphs) {
  expect_consistent(max_cut({.vertices = 1}), {.depth = 2});
  expect_consistent(max_cut({.vertices = 5, .edges = {{0, 1}, {1, 0}, {1, 2}, {0, 2}, {3, 3}}}),
                    {.depth = 3});
  expect_consistent(max_cut({.vertices = 2, .edges = {{0, 1, 1}, {0, 1, -1}}}), {.depth = 2});
  EXPECT_EQ(expect_consistent(max_cut(ring_with_chords(5, {-0.1, -0.7})), {}).optimum, 0);
}

INSTANTIATE_TEST_SUITE_P(, QaoaOn,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::reference, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64}),
                         testing::PrintToStringParamName());

TEST(Qaoa, DoesNotDependOnTheUnitOfTheWeights) {
  const auto solve = [](double unit) {
    return qaoa(max_cut(ring_with_chords(7, {unit, -2 * unit, 3 * unit})), {.depth = 2}, kCpu).stages.back();
  };
  const QaoaStage plain = solve(1);
  for (const double unit : {1e-200, 1e-9, 0.37, 1e12, 1e200}) {
    const QaoaStage scaled = solve(unit);
    EXPECT_NEAR(scaled.expected / unit, plain.expected, 1e-7) << unit;
    EXPECT_NEAR(scaled.parameters[0] * unit, plain.parameters[0], 1e-3) << unit;
  }
}

TEST(Qaoa, NeedsNoMoreEvaluationsForADeeperCircuit) {
  for (const Precision precision : {Precision::complex128, Precision::complex64}) {
    const QaoaResult result = qaoa(max_cut(ring_with_chords(12, {1})), {.depth = 6},
                                   {.backend = Backend::cpu, .precision = precision});
    EXPECT_LE(result.stages.front().evaluations, 3);
    for (const QaoaStage& stage : result.stages) {
      EXPECT_EQ(stage.reason, StopReason::converged);
      // With no curvature to start from, depth 6 takes over 20.
      EXPECT_LE(stage.evaluations, 16);
    }
  }
}

TEST(Qaoa, SearchesByCvarAsQuicklyInSinglePrecision) {
  const auto evaluations_in = [](Precision precision) {
    std::uint64_t sum = 0;
    for (int vertices = 8; vertices <= 13; ++vertices) {
      const QaoaResult result =
          qaoa(max_cut(ring_with_chords(vertices, {1, 1.7, 0.6})), {.depth = 2, .cvar = 0.5},
               {.backend = Backend::cpu, .precision = precision});
      for (const QaoaStage& stage : result.stages) sum += stage.evaluations;
    }
    return sum;
  };
  EXPECT_LT(evaluations_in(Precision::complex64), 5 * evaluations_in(Precision::complex128) / 4);
}

TEST(Qaoa, IsNoWorseForALayerThatWasNotSearched) {
  // Two layers with the angles that solve one edge undo much of it.
  const QaoaResult result =
      qaoa(max_cut({.vertices = 2, .edges = {{0, 1}}}), {.depth = 3, .search = {.max_iterations = 0}}, kCpu);
  for (const QaoaStage& stage : result.stages) EXPECT_NEAR(stage.expected, 1, 1e-8);
}

TEST(Qaoa, KeepsTheStateOnceCvarHasReachedTheOptimum) {
  const QaoaResult result =
      qaoa({.cost = parse_pauli_sum("Z0 Z1 Z2 - 2 Z1 Z3 + 0.5 Z0")}, {.depth = 2, .cvar = 0.25}, kCpu);
  EXPECT_EQ(result.stages[0].cvar, result.optimum);
  EXPECT_NEAR(result.stages[1].optimum_probability, result.stages[0].optimum_probability, 1e-12);
}

TEST(Qaoa, ShowsTheCallbackTrueCostsAndStopsWhenAsked) {
  const QaoaProblem problem = max_cut(ring_with_chords(6, {8, 24}));
  const BruteForce brute(problem);
  QaoaOptions settings = {.depth = 4};
  settings.search.callback = [&](const SearchPoint& point) {
    EXPECT_NEAR(point.energy, brute.mean(point.parameters), 1e-9);
    for (std::size_t i = 0; i < point.parameters.size(); ++i) {
      std::vector<double> moved = point.parameters;
      moved[i] += 1e-9;
      EXPECT_NEAR(point.gradient.at(i), (brute.mean(moved) - brute.mean(point.parameters)) / 1e-9, 1e-2);
    }
    return point.parameters.size() < 4;
  };
  const QaoaResult result = qaoa(problem, settings, kCpu);
  ASSERT_EQ(result.stages.size(), 2);
  EXPECT_EQ(result.stages[1].reason, StopReason::callback);
  EXPECT_GE(result.stages[1].cvar, result.stages[0].cvar);
}

TEST(QaoaCircuit, FollowsTheConventionAndTakesAMixer) {
  const QaoaProblem problem = max_cut({.vertices = 2, .edges = {{0, 1, 1.5}}});
  EXPECT_THAT(qaoa_circuit(problem, 2).parameter_names(),
              testing::ElementsAre("gamma1", "beta1", "gamma2", "beta2"));
  const std::array angles = {0.4, 0.3};
  const auto first_amplitude = [&](const char* mixer) {
    return simulate(qaoa_circuit(problem, 1, parse_pauli_sum(mixer)), angles, kCpu).to_vector()[0];
  };
  EXPECT_LT(
      std::abs(first_amplitude("X0 + X1") - simulate(qaoa_circuit(problem, 1), angles, kCpu).to_vector()[0]),
      1e-14);
  // X0 X1 only exchanges strings of equal cut, so it is a phase; |00> cuts nothing.
  EXPECT_LT(std::abs(first_amplitude("2 X0 X1") - std::polar(0.5, -0.6)), 1e-14);
}

TEST(Qaoa, RefusesWhatItCannotDo) {
  const QaoaProblem edge = max_cut({.vertices = 2, .edges = {{0, 1}}});
  const auto invalid = [](const auto& call, const char* words) {
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, words, call));
  };
  invalid([] { return qaoa({.cost = parse_pauli_sum("Z0 + 2 Z1 Y3 X4")}); }, "Z1 Y3 X4 is not diagonal");
  invalid([] { return qaoa({.cost = parse_pauli_sum("Z3"), .qubits = 2}); }, "qubit 3");
  invalid([] { return qaoa({.cost = parse_pauli_sum("1e305 Z0")}); }, "scale them");
  invalid([] { return max_cut({}); }, "no vertices");
  invalid([] { return max_cut({.vertices = 2, .edges = {{0, 2}}}); }, "edge 0 2");
  invalid([&] { return qaoa(edge, {.depth = 0}); }, "depth");
  invalid([&] { return qaoa(edge, {.shots = 0}); }, "shot");
  for (const double alpha : {0.0, 1.5, std::nan("")})
    invalid([&] { return qaoa(edge, {.cvar = alpha}); }, "CVaR");
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "reference",
                         [&] { return qaoa(edge, {.cvar = 0.5}, {.backend = Backend::reference}); }));
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "qubits fit",
                         [] { return qaoa(max_cut({.vertices = 64}), {.cvar = 0.5}, kCpu); }));
  Graph star = {.vertices = 800};
  for (int leaf = 1; leaf < star.vertices; ++leaf) star.edges.push_back({0, leaf, 1});
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "has 800 qubits", [&] { return qaoa(max_cut(star)); }));
}

}  // namespace
}  // namespace ketwarp::test
