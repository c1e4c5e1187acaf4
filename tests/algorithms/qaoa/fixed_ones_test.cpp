#include <bit>
#include <cmath>

#include <gmock/gmock.h>
#include <ketwarp/qaoa.hpp>

#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

TEST(FixedOnes, TheStartIsAnEvenMix) {
  for (const int qubits : {1, 2, 5, 8}) {
    for (int ones = 0; ones <= qubits; ++ones) {
      const Vector state =
          simulate(qaoa_circuit({.qubits = qubits, .ones = ones}, 1), std::vector(2, 0.0)).to_vector();
      const double strings = std::tgamma(qubits + 1) / std::tgamma(ones + 1) / std::tgamma(qubits - ones + 1);
      for (std::size_t index = 0; index < state.size(); ++index)
        ASSERT_LT(std::abs(state[index] - (std::popcount(index) == ones ? 1 / std::sqrt(strings) : 0)), 1e-14)
            << qubits << " " << ones;
    }
  }
}

TEST_P(InSector, QaoaKeepsToItsNumberOfOnes) {
  const QaoaProblem unconstrained = max_cut(read_graph("examples/petersen.edges"));
  for (const double cvar : {1.0, 0.5}) {
    QaoaProblem problem = unconstrained;
    problem.ones = 2;
    const Options where = cvar == 1 ? in_sector() : options();
    const QaoaResult found = qaoa(problem, {.depth = 2, .cvar = cvar}, where);
    // Two vertices that share no edge cut three each.
    EXPECT_EQ(found.optimum, 6);
    EXPECT_EQ(found.best_sampled, 6);
    EXPECT_EQ(std::popcount(found.best_bits), 2);
    const QaoaStage& last = found.stages.back();
    const State state = simulate(qaoa_circuit(problem, 2), last.parameters);
    EXPECT_NEAR(state.expectation(problem.cost), last.expected, 100 * tolerance());
    // Any other pair cuts four, and a third of all pairs do.
    EXPECT_NEAR(last.optimum_probability, (last.expected - 4) / 2, 100 * tolerance());
    EXPECT_GT(last.optimum_probability, 0.8);
    const QaoaLandscape& scan = found.landscape;
    EXPECT_NEAR(simulate(qaoa_circuit(problem, 1), std::array{scan.best_gamma, scan.best_beta})
                    .expectation(problem.cost),
                scan.best_value, 100 * tolerance());
  }
}

TEST(FixedOnes, FortyQubitsRunInTheirSector) {
  QaoaProblem problem = {.ones = 2};
  for (int qubit = 0; qubit < 40; ++qubit) problem.cost.add(PauliString().set({qubit, 'Z'}), 0.01 * qubit);
  EXPECT_EQ(qaoa(problem, {.shots = 10000}, {.backend = Backend::cpu}).best_bits, std::uint64_t{3} << 38);
  problem.ones = 41;
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "cannot have 41 ones", [&] { return qaoa(problem); }));
}

}  // namespace
}  // namespace ketwarp::test
