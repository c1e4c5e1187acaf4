// A search that says it converged must be at a minimum, in any unit of energy.
#include <gmock/gmock.h>
#include <ketwarp/adapt.hpp>

#include "tests/algorithms/variational/bowl.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

const Options kCpu = {.backend = Backend::cpu};

Circuit turns(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("ry", {qubit}, {circuit.parameter(fmt::format("a{}", qubit))});
  return circuit;
}

class Convergence : public ::testing::TestWithParam<Optimizer> {};
INSTANTIATE_TEST_SUITE_P(, Convergence, ::testing::ValuesIn(kOptimizers), optimizer_test_name);

TEST_P(Convergence, IsNotAtAMaximumOrASaddle) {
  for (const char* hamiltonian : {"Z0 + 0.5 Z1 + 0.25 Z2", "-1 Z0 + 0.5 Z1 - 0.25 Z2"}) {
    Objective objective(turns(3), parse_pauli_sum(hamiltonian), kCpu);
    const MinimizeResult found = minimize(objective, std::vector(3, 0.0), {.optimizer = GetParam()});
    EXPECT_TRUE(found.converged()) << hamiltonian;
    EXPECT_NEAR(found.energy, -1.75, 1e-4) << hamiltonian;
  }
}

TEST_P(Convergence, DoesNotDependOnTheUnitOfEnergy) {
  for (const double unit : {1e-6, 1e-20, 1e9}) {
    Objective objective(turns(2), PauliSum().add(parse_pauli_sum("Z0 + 0.75 X0 + 0.5 X1"), unit), kCpu);
    const MinimizeResult found = minimize(objective, std::vector{0.3, 0.4}, {.optimizer = GetParam()});
    EXPECT_TRUE(found.converged()) << unit;
    EXPECT_NEAR(found.energy / unit, -1.75, 1e-4) << unit;
  }
}

TEST_P(Convergence, IsOnABoundOnlyIfTheMinimumIs) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("a") - 0.1});
  Objective objective(circuit, parse_pauli_sum("-1 Z0"), kCpu);
  for (const double start : {0.0, 0.5, 1.3, 2.9}) {
    const MinimizeResult inside =
        minimize(objective, {&start, 1}, {.optimizer = GetParam(), .bounds = {{0, 3}}});
    EXPECT_NEAR(inside.parameters[0], 0.1, 0.02) << start;
  }
  const MinimizeResult held =
      minimize(objective, std::vector{2.0}, {.optimizer = GetParam(), .bounds = {{1, 3}}});
  EXPECT_TRUE(held.converged());
  EXPECT_NEAR(held.parameters[0], 1, 0.02);
}

TEST(Saddles, AreNotClaimedEvenWhenNoStepIsLeft) {
  Objective objective(turns(2), parse_pauli_sum("Z0 Z1"), kCpu);
  const std::vector start(2, std::numbers::pi / 2);  // Along either axis the energy stays 0.
  EXPECT_EQ(minimize(objective, start, {.max_iterations = 0}).reason, StopReason::iteration_limit);
  EXPECT_NEAR(minimize(objective, start).energy, -1, 1e-9);
  EXPECT_NEAR(minimize(objective, start, {.check = MinimumCheck::never}).energy, 0, 1e-9);
}

TEST(Adapt, LeavesTheMeanFieldOfAHubbardDimer) {
  for (const double repulsion : {1.0, 3.0, 8.0}) {
    for (const double unit : {1.0, 1e-6}) {
      const PauliSum dimer = PauliSum().add(parse_pauli_sum(hubbard_ring(2, 2, repulsion)), unit);
      const AdaptResult found = adapt_vqe(dimer, 2, {}, kCpu);
      EXPECT_TRUE(found.converged());
      EXPECT_NEAR(found.energy / unit, (repulsion - std::hypot(repulsion, 4)) / 2, 1e-6) << repulsion;
    }
  }
}

}  // namespace
}  // namespace ketwarp::test
