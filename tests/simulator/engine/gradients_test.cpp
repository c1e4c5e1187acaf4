// Values and adjoint gradients against the reference, on every engine.
#include <algorithm>
#include <iterator>
#include <numbers>

#include <gmock/gmock.h>

#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Makes every qubit matter to every term, so that derivatives are not 0 by accident.
Circuit spread(RandomInputs& random, int qubits) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("u", {qubit}, {random.angle(), random.angle(), 0});
  return circuit;
}

// Terms on few qubits keep large values in a scrambled state.
PauliSum local_observable(RandomInputs& random, int qubits) {
  PauliSum sum = random.observable(qubits, 6);
  for (int qubit = 0; qubit < qubits; ++qubit) {
    const std::uint64_t pauli = random.between(1, 3);
    sum.add({(pauli & 1) << qubit, (pauli >> 1) << qubit, random.angle() / 7 / qubits});
  }
  return sum;
}

// Evaluates the rows as one batch, on a plan made once, for each of `rounds`.
void expect_derivatives(const Engine& engine, const Circuit& circuit, const PauliSum& observable,
                        const std::vector<std::vector<std::vector<double>>>& rounds) {
  const std::size_t batch = rounds.front().size();
  detail::AdjointEvaluator objective(engine.placement(), detail::lower(detail::FlatCircuit(circuit)),
                                     {&observable, 1}, {.runs = 10, .backward = true, .rows = batch});
  for (const auto& rows : rounds) {
    std::vector<double> points;
    for (const std::vector<double>& row : rows) points.insert(points.end(), row.begin(), row.end());
    std::vector<double> values_alone(rows.size());
    std::vector<double> values(rows.size());
    std::vector<double> gradients(points.size());
    objective.evaluate({.rows = rows.size(), .points = points, .values = values_alone});
    const detail::Evaluation evaluation{.rows = rows.size(),
                                        .points = points,
                                        .values = values,
                                        .wanted = detail::Evaluation::Derivatives::jacobians,
                                        .derivatives = gradients};
    objective.evaluate(evaluation);
    EXPECT_EQ(values, values_alone);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::vector<double> results = {values[row]};
      std::ranges::copy(evaluation.gradient(row, 0), std::back_inserter(results));
      EXPECT_THAT(results, Pointwise(DoubleNear(engine.tolerance()),
                                     reference_derivatives(circuit, observable, rows[row])));
    }
  }
}

TEST_P(OnEveryEngine, DerivativesOfEveryGate) {
  RandomInputs random(11);
  for (const int qubits : {5, engine().tile_bits() + 1}) {
    Circuit all = spread(random, qubits);
    for (const GateDescription& gate : list_gates()) {
      if (gate.parameters.empty()) continue;
      random.add_gate(all, gate);
      if (engine().kind == Engine::Kind::compiled) continue;
      SCOPED_TRACE(gate.name);
      Circuit circuit = spread(random, qubits);
      for (int placement = 0; placement < 5; ++placement) random.add_gate(circuit, gate);
      expect_derivatives(engine(), circuit, local_observable(random, qubits), {{random.angles()}});
    }
    expect_derivatives(engine(), all, local_observable(random, qubits), {{random.angles()}});
  }
}

TEST_P(OnEveryEngine, GradientsOfRandomCircuits) {
  for (int seed = 0; seed < engine().repeats(20); ++seed) {
    SCOPED_TRACE(seed);
    RandomInputs random(200 + seed);
    const int qubits = seed % 2 == 0 ? engine().tile_bits() + random.between(0, 2) : random.between(1, 12);
    const Circuit circuit = spread(random, qubits).append(random.circuit(qubits, random.between(1, 60)));
    expect_derivatives(engine(), circuit, local_observable(random, qubits),
                       {{random.angles()}, {random.special_angles()}});
  }
}

TEST_P(OnEveryEngine, MembersOfABatchAreIndependent) {
  RandomInputs random(12);
  const int qubits = engine().tile_bits() + 1;
  Circuit circuit = spread(random, qubits).append(random.circuit(qubits, 30));
  for (int i = 0; i < 6; ++i) random.add_pauli_rotation(circuit, qubits - (i % 2));
  expect_derivatives(engine(), circuit, local_observable(random, qubits),
                     {{random.angles(), random.special_angles(), random.angles()},
                      {random.angles()},
                      {random.angles(), random.angles(), random.angles(), random.angles()}});
}

TEST_P(OnEveryEngine, ExcitationsAndTheirDerivatives) {
  RandomInputs random(15);
  for (const int qubits : {4, 7, engine().tile_bits() + 2}) {
    Circuit circuit = spread(random, qubits);
    for (int i = 0; i < 24; ++i) {
      random.add_excitation(circuit, 1 + (i % 2));
      if (i % 8 == 3) circuit.append(random.circuit(qubits, 4));
    }
    const std::vector<double> angles = random.angles();
    EXPECT_LT(distance(run(engine().placement(), circuit, angles), run_reference(circuit, angles)),
              engine().tolerance());
    expect_derivatives(engine(), circuit, local_observable(random, qubits),
                       {{angles, random.special_angles()}});
  }
}

TEST_P(OnEveryEngine, AnExcitationMayChangeFewerPairsThanThereAreTiles) {
  RandomInputs random(16);
  const int qubits = engine().tile_bits() + 2;
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  Modifiers all_others;
  for (int qubit = 4; qubit < qubits; ++qubit) all_others.negative_controls.push_back(qubit);
  circuit.excitation({2}, {3}, 1).append(spread(random, 4));
  circuit.excitation({0, 2}, {3, 1}, circuit.parameter(numbered(0)), all_others);
  expect_derivatives(engine(), circuit, local_observable(random, qubits),
                     {{random.angles(), random.angles()}});
}

TEST_P(OnEveryEngine, ManyHalfTurnsAndMoreOverlapsThanAPassHolds) {
  RandomInputs random(13);
  constexpr int kQubits = 4;
  constexpr int kRotations = 150;
  Circuit circuit(kQubits);
  for (int qubit = 0; qubit < kQubits; ++qubit)
    circuit.gate("u", {qubit}, {random.angle(), random.angle(), 0});
  for (int i = 0; i < kRotations; ++i) {
    circuit.gate(i % 3 == 0 ? "rx" : "ry", {i % kQubits}, {circuit.parameter(numbered(i))});
    if (i % 7 == 0) circuit.gate("cx", {i % kQubits, (i + 1) % kQubits});
  }
  expect_derivatives(engine(), circuit, local_observable(random, kQubits),
                     {{std::vector(kRotations, std::numbers::pi)}, {random.angles(kRotations)}});
}

TEST_P(OnEveryEngine, ObjectivesWithNothingToDo) {
  RandomInputs random(14);
  expect_derivatives(engine(), spread(random, 3), local_observable(random, 3), {{random.angles()}});
  expect_derivatives(engine(), Circuit(2), local_observable(random, 2), {{{}}});
  expect_derivatives(engine(), random.circuit(3, 5), PauliSum(), {{random.angles()}});
}

}  // namespace
}  // namespace ketwarp::test
