// States against the reference, on every engine.
#include <algorithm>
#include <array>
#include <numbers>

#include "simulator/placement/placement.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

double error_of(const detail::Placement& placement, const Circuit& circuit,
                const std::vector<double>& parameters, const Vector& start = {}) {
  return distance(run(placement, circuit, parameters, start), run_reference(circuit, parameters, start));
}

TEST_P(OnEveryEngine, EveryGateAtEverySizeAndPlacement) {
  const detail::Placement placement = engine().placement();
  RandomInputs random(1);
  for (const int size : {0, engine().tile_bits(), engine().tile_bits() + 2}) {
    // The compiled tier takes the gates in one circuit, whose passes compile side by side.
    const bool together = engine().kind == Engine::Kind::compiled;
    Circuit all = RandomInputs::blank_circuit(std::max(size, 5));
    for (const GateDescription& gate : list_gates()) {
      Circuit circuit = RandomInputs::blank_circuit(std::max({size, gate.qubits, 1}));
      for (int placement = 0; placement < (together ? 3 : 6); ++placement)
        random.add_gate(together ? all : circuit, gate);
      if (together) continue;
      EXPECT_LT(error_of(placement, circuit, random.angles(), random.state(circuit.qubits())),
                engine().tolerance())
          << gate.name << " on " << circuit.qubits() << " qubits";
    }
    EXPECT_LT(error_of(placement, all, random.angles(), random.state(all.qubits())), engine().tolerance());
  }
}

TEST_P(OnEveryEngine, DenseUnitariesAndPauliRotationsOfEveryWidth) {
  const detail::Placement placement = engine().placement();
  RandomInputs random(2);
  const int qubits = engine().tile_bits() + 2;
  Circuit unitaries = RandomInputs::blank_circuit(qubits);
  for (int i = 0; i < 36; ++i) random.add_unitary(unitaries, 1 + (i % 6));
  EXPECT_LT(error_of(placement, unitaries, random.angles(), random.state(qubits)), engine().tolerance());
  Circuit rotations = RandomInputs::blank_circuit(qubits);
  for (int i = 0; i < 4 * qubits; ++i) random.add_pauli_rotation(rotations, 1 + (i % qubits));
  EXPECT_LT(error_of(placement, rotations, random.angles(), random.state(qubits)), engine().tolerance());
}

TEST_P(OnEveryEngine, RandomCircuits) {
  const detail::Placement placement = engine().placement();
  for (int seed = 0; seed < engine().repeats(40); ++seed) {
    RandomInputs random(100 + seed);
    const int qubits = seed % 2 == 0 ? engine().tile_bits() + random.between(1, 3) : random.between(1, 13);
    const Circuit circuit = random.circuit(qubits, random.between(1, 120));
    const Vector start = seed % 4 < 2 ? Vector{} : random.state(qubits);
    EXPECT_LT(error_of(placement, circuit, random.angles(), start), engine().tolerance()) << "seed " << seed;
  }
}

// Most of these flips only rename slots, which the phases and wide matrices around them must follow.
TEST_P(OnEveryEngine, CircuitsOfMostlyFlips) {
  const detail::Placement placement = engine().placement();
  for (int seed = 0; seed < engine().repeats(10); ++seed) {
    RandomInputs random(200 + seed);
    const int qubits = engine().tile_bits() + (seed % 3);
    Circuit circuit = RandomInputs::blank_circuit(qubits);
    for (int i = 0; i < 300; ++i) {
      const int target = random.between(0, qubits - 1);
      circuit.gate("cx", {(target + random.between(1, qubits - 1)) % qubits, target});
      if (random.between(0, 3) == 0) circuit.gate("rz", {target}, {random.angle()});
      if (random.between(0, 9) == 0) circuit.append(random.circuit(qubits, 1));
      if (random.between(0, 29) == 0) random.add_unitary(circuit, 3);
    }
    EXPECT_LT(error_of(placement, circuit, random.angles(), random.state(qubits)), engine().tolerance())
        << "seed " << seed;
  }
}

TEST_P(OnEveryEngine, ACircuitCarriesOnFromTheOrderThatTheLastOneLeft) {
  RandomInputs random(3);
  const int qubits = engine().tile_bits() + 3;
  detail::ResidentState state(detail::make_space(engine().placement(), qubits));
  Vector expected;
  for (int round = 0; round < 3; ++round) {
    const Circuit circuit = random.circuit(qubits, 30).gate("swap", {round, qubits - 1});
    const std::vector<double> parameters = random.angles();
    state.apply(detail::lower(detail::FlatCircuit(circuit)), parameters);
    expected = run_reference(circuit, parameters, expected);
  }
  EXPECT_LT(distance(contents(state), expected), engine().tolerance());
}

TEST_P(OnEveryEngine, OnePlanServesEverySpecialAngle) {
  RandomInputs random(4);
  const int qubits = engine().tile_bits() + 1;
  Circuit circuit = random.circuit(qubits, 60);
  // Enough half turns in a row to overflow either type, were the scale not put back in time.
  for (int i = 0; i < 60; ++i)
    circuit.gate(i % 2 == 0 ? "rx" : "ry", {i % qubits}, {circuit.parameter("p0")});

  const detail::Placement placement = engine().placement();
  const detail::LoweredCircuit lowered = detail::lower(detail::FlatCircuit(circuit));
  detail::PlannedRunner runner(
      placement, plan_segment(lowered.segment, request_for(placement, lowered, qubits, {.runs = 100})),
      lowered);
  detail::ResidentState state(detail::make_space(placement, qubits));
  std::vector<std::vector<double>> bindings = {random.special_angles(), random.special_angles(),
                                               random.angles()};
  for (const double angle : {0.0, std::numbers::pi, 2 * std::numbers::pi, 1e-300}) {
    bindings.emplace_back(RandomInputs::kParameters, angle);
  }
  for (const std::vector<double>& parameters : bindings) {
    const Vector start = random.state(qubits);
    state.assign(start);
    state.apply(runner, parameters);
    EXPECT_LT(distance(contents(state), run_reference(circuit, parameters, start)), engine().tolerance())
        << testing::PrintToString(parameters);
  }
}

TEST_P(OnEveryEngine, WorkThatOutgrowsAPassContinuesInTheNext) {
  RandomInputs random(5);
  const int qubits = engine().tile_bits();
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  for (int i = 0; i < 80; ++i) random.add_unitary(circuit, 2);  // matrices
  for (int i = 0; i < 70; ++i) random.add_unitary(circuit, 3);  // stages
  for (int i = 0; i < 250; ++i)
    circuit.gate("ry", {i % 2}, {random.angle()}).gate("cx", {i % 2, 1 - (i % 2)});
  EXPECT_LT(error_of(engine().placement(), circuit, random.angles(), random.state(qubits)),
            engine().tolerance());
}

TEST_P(OnEveryEngine, PhasesAmongAllPairsWaitAndMerge) {
  RandomInputs random(6);
  constexpr int kQubits = 17;
  Circuit circuit = RandomInputs::blank_circuit(kQubits);
  const auto couple_all = [&] {
    for (int high = 0; high < kQubits; ++high) {
      for (int low = 0; low < high; ++low) {
        circuit.gate((low + high) % 3 == 0 ? "cp" : "rzz", {low, high},
                     {circuit.parameter("p1") * random.angle() / 7});
      }
    }
  };
  couple_all();
  for (int qubit = 0; qubit < kQubits; qubit += 2) circuit.gate("h", {qubit});
  couple_all();
  EXPECT_LT(error_of(engine().placement(), circuit, random.angles(), random.state(kQubits)),
            engine().tolerance());
}

TEST_P(OnEveryEngine, ASmallAngleSurvivesBesideAHugeOne) {
  Circuit circuit = RandomInputs::blank_circuit(1);
  circuit.gate("h", {0})
      .gate("rz", {0}, {circuit.parameter("p0")})
      .gate("rz", {0}, {circuit.parameter("p1")});
  std::vector<double> parameters(RandomInputs::kParameters);
  parameters[0] = 1e18;
  parameters[1] = 0.25;
  EXPECT_LT(error_of(engine().placement(), circuit, parameters), engine().tolerance());
}

TEST_P(OnEveryEngine, AMatrixThatIsUnitaryOnlyToItsPrintedDigitsIsAppliedAsGiven) {
  Circuit circuit(2);
  circuit.gate("h", {1}).unitary({0}, {0.6, 0.80000000002, 0.8, -0.6}).gate("cx", {1, 0});
  RandomInputs random(7);
  EXPECT_LT(error_of(engine().placement(), circuit, {}, random.state(2)), engine().tolerance());
}

TEST_P(OnEveryEngine, CircuitsThatNeedNoOrdinaryFirstPass) {
  const int qubits = engine().tile_bits() + 1;
  std::vector<int> all(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) all[qubit] = qubit;
  for (const Circuit& circuit :
       {Circuit(qubits), Circuit(Circuit(qubits).gate("swap", {0, qubits - 1})),
        Circuit(Circuit(qubits).global_phase(0.3)),
        Circuit(Circuit(qubits).pauli_rotation(std::string(qubits, 'Y'), all, 0.7))}) {
    EXPECT_LT(error_of(engine().placement(), circuit, {}), engine().tolerance());
    EXPECT_LT(error_of(engine().placement(), circuit, {}, RandomInputs(8).state(qubits)),
              engine().tolerance());
  }
}

}  // namespace
}  // namespace ketwarp::test
