#include "simulator/spaces/density/density_adjoint.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>

#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

// Damping with probability 1 has no inverse.
NoiseModel harsh_noise() {
  return parse_noise_model(R"({"format": 1, "channels": [
      {"kind": "depolarizing", "p": 0.1, "after": ["cx"]},
      {"kind": "amplitude_damping", "p": 0.2, "after": ["ry"]},
      {"kind": "amplitude_damping", "p": 1, "after": ["sx"]}]})");
}

Circuit layers_of(RandomInputs& random, int qubits, int layers) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  for (int layer = 0; layer < layers; ++layer) {
    for (int qubit = 0; qubit < qubits; ++qubit) {
      circuit.gate("ry", {qubit}, {circuit.parameter(numbered(random.between(0, 11)))});
      if (qubit != 0) circuit.gate("cx", {qubit - 1, qubit});
    }
    random.add_pauli_rotation(circuit, 2);
    random.add_unitary(circuit, 2);
    circuit.gate("crz", {2, 0}, {circuit.parameter("p1") * circuit.parameter("p4")}).gate("swap", {0, 1});
    if (layer == 1) circuit.gate("sx", {1});
  }
  return circuit;
}

TEST_P(OnEveryEngine, DensityGradientsAreThoseOfShiftsWithAnyNumberOfCheckpoints) {
  for (const int qubits : {3, 6}) {
    if (qubits > engine().repeats(30)) continue;
    RandomInputs random(qubits);
    const Circuit circuit = layers_of(random, qubits, qubits == 3 ? 4 : 2);
    const std::vector observables = {random.observable(qubits, 6)};
    const std::vector<double> point = random.angles();
    const NoiseModel noise = harsh_noise();
    std::vector<double> expected(1 + point.size());
    Batch(circuit, observables, 1, {.backend = Backend::cpu},
          {.differentiation = Differentiation::parameter_shift,
           .noise = noise,
           .noise_method = NoiseMethod::density})
        .jacobians(point, std::span(expected).first(1), std::span(expected).subspan(1));

    const Placement placement = engine().placement();
    const DensitySpace space(make_space(placement, 2 * qubits));
    const LoweredCircuit lowered = reduce(circuit, {.noise = &noise}, placement.options).lowered;
    for (const std::size_t checkpoints : {0, 2, 100}) {
      DensityAdjoint adjoint(space, lowered, observables, 1, checkpoints);
      EXPECT_THAT(derivatives_of(adjoint, point),
                  testing::Pointwise(testing::DoubleNear(engine().tolerance()), expected))
          << qubits << " qubits, " << checkpoints << " checkpoints";
    }
  }
}

TEST(DensityStages, AreAsFewAsTheLayers) {
  constexpr int kQubits = 5;
  Circuit circuit(kQubits);
  for (int layer = 0; layer < 3; ++layer) {
    for (int qubit = 0; qubit < kQubits; ++qubit) circuit.gate("rx", {qubit}, {circuit.parameter("a")});
    for (int qubit = 1; qubit < kQubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  }
  const NoiseModel noise = harsh_noise();
  const LoweredCircuit lowered = reduce(circuit, {.noise = &noise}, {.backend = Backend::cpu}).lowered;
  EXPECT_EQ(split_into_stages(density_segment(steps_of(lowered), kQubits)).size(), 4);
}

}  // namespace
}  // namespace ketwarp::test
