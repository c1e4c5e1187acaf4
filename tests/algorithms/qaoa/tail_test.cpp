#include "algorithms/qaoa/tail.hpp"

#include <gtest/gtest.h>

#include "tests/algorithms/physics/physics_fixture.hpp"
#include "tests/algorithms/qaoa/brute_force.hpp"

namespace ketwarp::test {
namespace {

using detail::CvarObjective;
using detail::QaoaLoss;

class QaoaTail : public Physics {};

constexpr std::array kAngles = {0.4, -0.3, 0.9, -0.2};

// Padded, within one tile, and over several; with few distinct costs and with many.
std::vector<QaoaProblem> problems() {
  return {max_cut(ring_with_chords(3, {1})),
          max_cut(ring_with_chords(10, {0.1, 0.2, 0.3, -0.7})),
          max_cut(ring_with_chords(14, {0.3183, 1.4142, 2.7182, 0.5772, 1.618})),
          {.cost = parse_pauli_sum("0.7 Z0 - 0.4 Z1 Z2 Z3 + Z0 Z3 + 0.3 Z2 Z4 + 2"), .qubits = 6}};
}

TEST_P(QaoaTail, CvarAndItsGradientAgreeWithSortingAllStrings) {
  for (const QaoaProblem& problem : problems()) {
    const QaoaLoss loss(problem);
    const BruteForce brute(loss.problem());
    for (const double alpha : {1e-9, 0.13, 0.8, 1.0}) {
      SCOPED_TRACE(testing::Message() << loss.qubits() << " qubits, alpha " << alpha);
      CvarObjective objective(qaoa_circuit(loss.problem(), 2), loss, alpha, options(), true);
      std::array<double, 4> gradient = {};
      EXPECT_NEAR(objective(kAngles, gradient), brute.cvar(kAngles, alpha), 10 * tolerance());
      EXPECT_NEAR(objective(kAngles, {}), brute.cvar(kAngles, alpha), 10 * tolerance());
      for (std::size_t i = 0; i < gradient.size(); ++i) {
        constexpr double kStep = 1e-6;
        std::array up = kAngles;
        std::array down = kAngles;
        up.at(i) += kStep;
        down.at(i) -= kStep;
        EXPECT_NEAR(gradient.at(i), (brute.cvar(up, alpha) - brute.cvar(down, alpha)) / (2 * kStep),
                    single() ? 1e-3 : 1e-5);
      }
    }
  }
}

TEST_P(QaoaTail, FindsAllOptimalStringsDespiteRounding) {
  std::vector<QaoaProblem> all = problems();
  // Two cuts of this triangle are best, and 0.1 + 0.2 is not 0.3 in binary.
  all.push_back(max_cut({.vertices = 4, .edges = {{0, 1, 0.1}, {0, 1, 0.2}, {1, 2, 0.3}, {0, 2, 0.7}}}));
  all.push_back(max_cut({.vertices = 2}));
  all.push_back(max_cut(ring_with_chords(19, {1, 2})));  // more strings than a GPU's grid has threads
  for (const QaoaProblem& problem : all) {
    const BruteForce brute(problem);
    const std::span angles = std::span(kAngles).first(2);
    State state = simulate(qaoa_circuit(problem, 1), angles, options());
    const auto [first, probability] = find_optimal_strings(state, QaoaLoss(problem));
    const double optimum = brute.optimum();
    const auto wanted =
        std::ranges::find_if(brute.costs(), [&](double cost) { return std::abs(cost - optimum) < 1e-9; });
    EXPECT_EQ(first, wanted - brute.costs().begin());
    EXPECT_NEAR(probability / brute.optimum_probability(angles), 1, 100 * tolerance());
  }
}

INSTANTIATE_TEST_SUITE_P(, QaoaTail,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ketwarp::test
