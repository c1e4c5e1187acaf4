// States too large for the reference, whose answers are known all the same. Their indices outgrow 32 bits.
#include <algorithm>
#include <cmath>

#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

class LargeState : public testing::TestWithParam<Compilation> {
 protected:
  void SetUp() override {
    KETWARP_NEEDS_GPU();
    if (available_bytes(Device::gpu()) < std::uint64_t{67} << 30) GTEST_SKIP() << "needs 67 GiB on the GPU";
  }
  static Options options() { return {.backend = Backend::gpu, .compilation = GetParam()}; }
};

INSTANTIATE_TEST_SUITE_P(, LargeState, testing::Values(Compilation::never, Compilation::always),
                         [](const auto& info) {
                           return info.param == Compilation::never ? "interpreted" : "compiled";
                         });

TEST_P(LargeState, ACircuitOf32QubitsAndItsInverseReturnToZero) {
  constexpr int kQubits = 32;
  RandomInputs random(1);
  Circuit circuit = RandomInputs::blank_circuit(kQubits);
  for (int qubit = 0; qubit < kQubits; ++qubit)
    circuit.gate("u", {qubit}, {1 + (random.angle() / 20), random.angle(), 0});
  circuit.append(random.circuit(kQubits, 80));
  const std::vector<double> parameters = random.angles();
  State state = simulate(circuit, parameters, options());
  EXPECT_LT(state.likeliest(1).front().probability, 1e-3);
  state.apply(circuit.inverse(), parameters);
  EXPECT_LT(std::abs(state.amplitudes(std::vector<std::uint64_t>{0}).front() - 1.0), 1e-12);
  EXPECT_LT(state.likeliest(2).back().probability, 1e-24);
  EXPECT_NEAR(state.expectation(PauliSum().add(1, "")), 1, 1e-12);
}

TEST_P(LargeState, AGhzStateOf33QubitsInSinglePrecision) {
  constexpr int kQubits = 33;
  constexpr std::uint64_t kOnes = (std::uint64_t{1} << kQubits) - 1;
  Circuit circuit(kQubits);
  circuit.gate("ry", {0}, {1.0});
  for (int qubit = 1; qubit < kQubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  Options single = options();
  single.precision = Precision::complex64;
  const State state = simulate(circuit, {}, single);
  EXPECT_EQ(state.likeliest(2).back().index, kOnes);
  EXPECT_NEAR(state.expectation(PauliSum().add({.x = kOnes, .coefficient = 1})), std::sin(1.0), 1e-5);
  const std::vector<std::uint64_t> shots = state.sample(10000, 1);
  EXPECT_EQ(std::ranges::count(shots, 0) + std::ranges::count(shots, kOnes), 10000);
  EXPECT_NEAR(std::ranges::count(shots, kOnes), 10000 * std::pow(std::sin(0.5), 2), 250);
}

// After a chain of cx, Z on the last qubit is the product of Z on all qubits before it.
TEST_P(LargeState, AGradientOf31Qubits) {
  constexpr int kQubits = 31;
  Circuit circuit(kQubits);
  std::vector<double> angles;
  double product = 1;
  for (int qubit = 0; qubit < kQubits; ++qubit) {
    circuit.gate("ry", {qubit}, {circuit.parameter(numbered(qubit))});
    angles.push_back(0.1 + (0.01 * qubit));
    product *= std::cos(angles.back());
  }
  for (int qubit = 1; qubit < kQubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  std::vector<double> gradient(kQubits);
  EXPECT_NEAR(Objective(circuit, PauliSum().add(1, "Z30"), options()).value_and_gradient(angles, gradient),
              product, 1e-12);
  for (int qubit = 0; qubit < kQubits; ++qubit)
    EXPECT_NEAR(gradient[qubit], -product * std::tan(angles[qubit]), 1e-12);
}

}  // namespace
}  // namespace ketwarp::test
