#include <ketwarp/chemistry.hpp>

#include <bit>
#include <cmath>

#include <gmock/gmock.h>
#include <ketwarp/objective.hpp>

#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/batches/batch_fixture.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

constexpr int kModes = 6;
constexpr int kStates = 1 << kModes;

// Straight from the definition of the Jordan-Wigner mapping.
Eigen::MatrixXd annihilator(int mode) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(kStates, kStates);
  for (unsigned state = 0; state < kStates; ++state) {
    if ((state >> mode) % 2 == 1)
      matrix(state ^ (1U << mode), state) = std::popcount(state % (1U << mode)) % 2 == 0 ? 1 : -1;
  }
  return matrix;
}

Eigen::VectorXcd random_state(RandomInputs& random) {
  const Vector state = random.state(kModes);
  return Eigen::Map<const Eigen::VectorXcd>(state.data(), kStates);
}

TEST(Excitation, IsTheExponentialOfItsLadderOperators) {
  RandomInputs random(51);
  for (const Excitation& move : std::vector<Excitation>{{{0}, {1}},
                                                        {{4}, {1}},
                                                        {{0}, {5}},
                                                        {{0, 1}, {2, 3}},
                                                        {{1, 0}, {3, 5}},
                                                        {{0, 4}, {5, 2}},
                                                        {{5, 2}, {0, 3}},
                                                        {{2, 3}, {0, 5}},
                                                        {{4, 5}, {2, 0}}}) {
    SCOPED_TRACE(to_string(move));
    Eigen::MatrixXd ladders = Eigen::MatrixXd::Identity(kStates, kStates);
    for (const int mode : move.from) ladders = annihilator(mode) * ladders;
    for (auto mode = move.to.rbegin(); mode != move.to.rend(); ++mode)
      ladders = annihilator(*mode).transpose() * ladders;
    const Eigen::MatrixXd generator = ladders - ladders.transpose();
    const double angle = random.angle();
    const Eigen::VectorXcd start = random_state(random);
    // The generator's cube is minus itself.
    const Eigen::VectorXcd once = generator * start;
    const Eigen::VectorXcd wanted =
        start + (std::sin(angle / 2) * once) + ((1 - std::cos(angle / 2)) * (generator * once));

    const Circuit circuit = Circuit(kModes).excitation(move.from, move.to, angle);
    Eigen::VectorXcd state = start;
    reference::apply(circuit, {}, state);
    EXPECT_LT((state - wanted).norm(), 1e-14);
    reference::apply(circuit.inverse(), {}, state);
    EXPECT_LT((state - start).norm(), 1e-14);
  }
}

TEST(Excitation, TakesControlsBetweenItsModes) {
  RandomInputs random(52);
  const Eigen::VectorXcd start = random_state(random);
  Eigen::VectorXcd moved = start;
  reference::apply(Circuit(kModes).excitation({0}, {4}, 0.7), {}, moved);
  Eigen::VectorXcd state = start;
  reference::apply(Circuit(kModes).excitation({0}, {4}, 0.7, {.controls = {1}, .negative_controls = {3}}), {},
                   state);
  for (int k = 0; k < kStates; ++k) {
    const bool acts = k / 2 % 2 == 1 && k / 8 % 2 == 0;
    EXPECT_LT(std::abs(state[k] - (acts ? moved[k] : start[k])), 1e-14) << k;
  }
}

TEST(Excitation, RefusesWrongModes) {
  Circuit circuit(6);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "not from 1 to 2",
                         [&] { return circuit.excitation({0}, {1, 2}, 1); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "not from 0 to 0", [&] { return circuit.excitation({}, {}, 1); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "given twice",
                         [&] { return circuit.excitation({0, 1}, {1, 2}, 1); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "out of range", [&] { return circuit.excitation({0}, {6}, 1); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "cannot hold 7 electrons", [] { return uccsd(6, 7); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "layers, not -1", [] { return hardware_efficient(6, -1); }));
}

TEST(Chemistry, SpinObservablesAreThoseOfTheLadderOperators) {
  Eigen::MatrixXd number = Eigen::MatrixXd::Zero(kStates, kStates);
  Eigen::MatrixXd along_z = number;
  Eigen::MatrixXd raising = number;
  for (int mode = 0; mode < kModes; ++mode) {
    const Eigen::MatrixXd occupation = annihilator(mode).transpose() * annihilator(mode);
    number += occupation;
    along_z += (mode % 2 == 0 ? 0.5 : -0.5) * occupation;
    if (mode % 2 == 0) raising += annihilator(mode).transpose() * annihilator(mode + 1);
  }
  const Eigen::MatrixXd squared = (raising.transpose() * raising) + (along_z * along_z) + along_z;
  RandomInputs random(52);
  for (int round = 0; round < 3; ++round) {
    const Eigen::VectorXcd state = random_state(random);
    const auto mean = [&](const Eigen::MatrixXd& matrix) { return state.dot(matrix * state).real(); };
    EXPECT_NEAR(reference::expectation(state, electron_number(kModes)), mean(number), 1e-13);
    EXPECT_NEAR(reference::expectation(state, spin_z(kModes)), mean(along_z), 1e-13);
    EXPECT_NEAR(reference::expectation(state, spin_squared(kModes)), mean(squared), 1e-13);
  }
}

TEST(Chemistry, AnsatzCircuitsHaveTheirParameters) {
  EXPECT_THAT(uccsd(4, 2).parameter_names(), testing::ElementsAre("t_0_1_2_3", "t_0_2", "t_1_3"));
  EXPECT_EQ(uccsd(12, 4).parameter_names().size(), 92U);
  EXPECT_EQ(uccsd(16, 10).parameter_names().size(), 315U);
  EXPECT_THAT(uccsd(4, 4).parameter_names(), testing::IsEmpty());
  EXPECT_EQ(hardware_efficient(5, 2).parameter_names().size(), 30U);
}

TEST_P(Physics, UccsdStartsAtHartreeFockAndKeepsTheElectrons) {
  const PauliSum hamiltonian = read_pauli_sum("examples/lih.pauli");
  const Circuit ansatz = uccsd(12, 4);
  EXPECT_NEAR(Objective(ansatz, hamiltonian, options()).value(std::vector(92, 0.0)), -7.8620269593941385,
              10 * tolerance());
  const State state = simulate(ansatz, RandomInputs(53).angles(92), options());
  EXPECT_NEAR(state.expectation(electron_number(12)), 4, 4 * tolerance());
  EXPECT_NEAR(state.expectation(spin_z(12)), 0, tolerance());
}

TEST_P(Physics, PoolGradientsAreThoseOfAnAppendedExcitation) {
  RandomInputs random(54);
  for (const int qubits : {6, 11}) {
    const Circuit circuit = awkward_circuit(qubits).gate("swap", {0, 4});
    const std::vector<double> point = random.angles(6);
    const PauliSum hamiltonian = random.observable(4, 40);
    std::vector<Excitation> pool = singles_and_doubles(qubits, 2);
    pool.push_back({{qubits - 1, 3}, {0, 1}});
    const State state = simulate(circuit, point, options());
    const double energy = state.expectation(hamiltonian);
    const std::vector<double> gradients = excitation_gradients(state, hamiltonian, pool);
    EXPECT_EQ(state.expectation(hamiltonian), energy);

    const Eigen::VectorXcd start = reference::simulate(circuit, point);
    std::vector<double> wanted;
    for (const Excitation& move : pool) {
      const auto after = [&](std::span<const double> t) {
        Eigen::VectorXcd moved = start;
        reference::apply(Circuit(qubits).excitation(move.from, move.to, 2 * t[0]), {}, moved);
        return reference::expectation(moved, hamiltonian);
      };
      wanted.push_back(finite_difference(after, std::vector{0.0}, 0));
    }
    EXPECT_THAT(gradients, testing::Pointwise(testing::DoubleNear(single() ? tolerance() : 1e-10), wanted));
    EXPECT_THAT(excitation_gradients(state, hamiltonian, {}), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace ketwarp::test
