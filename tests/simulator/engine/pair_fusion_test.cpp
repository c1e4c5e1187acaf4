// Runs of constant gates on two qubits, and the cheap form of their matrices.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "simulator/planner/givens.hpp"
#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

std::size_t count_of(Opcode opcode, const Circuit& circuit) {
  const LoweredCircuit lowered = lower(FlatCircuit(circuit));
  const PlannedCircuit plan =
      plan_segment(lowered.segment, {.entry = Layout::natural(circuit.qubits()),
                                     .tile_shape = [](int) { return TileShape{12, 4, 3}; },
                                     .angle_count = lowered.angles.size()});
  std::size_t count = 0;
  for (const Step& step : plan.program->steps)
    count += std::ranges::count(std::get<Pass>(step.work).instructions, opcode, &Instruction::opcode);
  return count;
}

TEST(WaitingPhases, OfALadderAreAppliedTogether) {
  Circuit circuit = RandomInputs::blank_circuit(12);
  for (int layer = 0; layer < 5; ++layer) {
    for (int qubit = 0; qubit < 4; ++qubit) {
      for (const char* name : {"ry", "rz"}) circuit.gate(name, {qubit}, {circuit.parameter(numbered(layer))});
      if (qubit != 0) circuit.gate("cx", {qubit - 1, qubit});
    }
  }
  EXPECT_GE(count_of(Opcode::diagonal, circuit), 4);
  EXPECT_LE(count_of(Opcode::diagonal, circuit) + count_of(Opcode::phase, circuit), 10);
}

TEST(PairFusion, OnlyTheLastOfGeneralBlocksStaysDense) {
  Circuit circuit(12);
  RandomInputs random(1);
  for (int block = 0; block < 200; ++block) {
    const int a = block % 3;
    const int b = (block + 1) % 3;
    for (int round = 0; round < 3; ++round) {
      for (const int qubit : {a, b})
        circuit.gate("u", {qubit}, {random.angle(), random.angle(), random.angle()});
      circuit.gate("cx", {a, b});
    }
  }
  EXPECT_EQ(count_of(Opcode::flip, circuit), 0);
  EXPECT_EQ(count_of(Opcode::givens, circuit), 198);
  EXPECT_EQ(count_of(Opcode::matrix2, circuit), 2);
}

TEST(PairFusion, APhaseBetweenTwoFlipsNeedsNoFlip) {
  Circuit circuit(12);
  for (int qubit = 1; qubit < 12; ++qubit)
    circuit.gate("cx", {0, qubit}).gate("rz", {qubit}, {0.3}).gate("cx", {0, qubit});
  EXPECT_EQ(count_of(Opcode::flip, circuit), 0);
}

Circuit swaps_with_phases() {
  Circuit circuit = RandomInputs::blank_circuit(13);
  for (int step = 0; step < 40; ++step) {
    const int a = 5 * step % 13;
    const int b = (a + 1 + (step % 4)) % 13;
    circuit.gate("u", {a}, {0.3 * step, 1.0, 2.0});
    circuit.gate("rx", {b}, {step % 2 == 0 ? circuit.parameter(numbered(step % 12)) : Expression(0.7)});
    if (step % 3 == 0) circuit.gate("iswap", {a, b});
    if (step % 3 == 1) circuit.gate("cx", {a, b}).gate("t", {b}).gate("cx", {b, a}).gate("cx", {a, b});
    if (step % 3 != 2) continue;
    for (const char* name : {"rxx", "ryy"}) circuit.gate(name, {a, b}, {std::numbers::pi / 2});
    circuit.gate("cp", {a, b}, {0.5}).gate("rz", {a}, {0.2});
  }
  return circuit;
}

TEST(PairFusion, ASwapWithPhasesOnlyRenamesItsWires) {
  for (const Opcode opcode : {Opcode::odd_block, Opcode::flip, Opcode::matrix2, Opcode::givens})
    EXPECT_EQ(count_of(opcode, swaps_with_phases()), 0);
}

TEST(PairFusion, AnExchangeIsOneBlockHoweverItIsWritten) {
  Circuit circuit(12);
  for (int qubit = 1; qubit < 12; ++qubit) {
    const std::vector pair = {qubit - 1, qubit};
    const auto on_both = [&](const char* gate) { circuit.gate(gate, {qubit - 1}).gate(gate, {qubit}); };
    if (qubit % 2 == 0) {
      circuit.gate("rxx", pair, {0.2});
    } else {
      on_both("h");
      circuit.gate("cx", pair).gate("rz", {qubit}, {0.2}).gate("cx", pair);
      on_both("h");
    }
    circuit.gate("ryy", pair, {0.2}).gate("rzz", pair, {0.2});
  }
  EXPECT_EQ(count_of(Opcode::odd_block, circuit), 11);
  for (const Opcode other : {Opcode::even_block, Opcode::flip, Opcode::matrix2, Opcode::givens})
    EXPECT_EQ(count_of(other, circuit), 0);
}

TEST(PairFusion, UnequalCouplingsAreTwoBlocks) {
  const Circuit circuit = Circuit(12).gate("x", {3}).gate("rxx", {3, 1}, {0.2}).gate("ryy", {3, 1}, {0.5});
  EXPECT_EQ(count_of(Opcode::odd_block, circuit), 1);
  EXPECT_EQ(count_of(Opcode::even_block, circuit), 1);
}

TEST(PairFusion, CheapGatesStayAsTheyAre) {
  Circuit circuit(12);
  for (int qubit = 1; qubit < 12; ++qubit)
    circuit.gate("u", {qubit}, {0.1, 0.2, 0.3}).gate("cx", {qubit - 1, qubit});
  EXPECT_EQ(count_of(Opcode::scaled_x, circuit) + count_of(Opcode::scaled_y, circuit), 11);
}

TEST(PairFusion, AMatrixThatIsNotQuiteUnitaryIsNotFactored) {
  Matrix4 matrix = {1, 0, 0, 0, 0, 0.6, 0.8, 0, 0, -0.8, 0.6, 0, 0, 0, 0, 1};
  EXPECT_TRUE(factor_two_qubits(matrix).has_value());
  matrix[12] = 1e-13;
  EXPECT_FALSE(factor_two_qubits(matrix).has_value());
}

TEST_P(OnEveryEngine, FusedPairsAgreeWithTheReference) {
  const Placement placement = engine().placement();
  for (int seed = 0; seed <= engine().repeats(20); ++seed) {
    RandomInputs random(seed);
    const int qubits = seed % 4 == 1 ? engine().tile_bits() + 1 : random.between(2, 6);
    const Circuit circuit = seed == 0 ? swaps_with_phases() : random.runs_on_pairs(qubits, 80);
    const std::vector<double> parameters = random.angles();
    const Vector start = random.state(circuit.qubits());
    EXPECT_LT(distance(run(placement, circuit, parameters, start), run_reference(circuit, parameters, start)),
              engine().tolerance())
        << "seed " << seed;
  }
}

// Single precision could not put the smallest of these cosines back, were they left out.
TEST_P(OnEveryEngine, AGivensRotationMayBeAsSteepAsItLikes) {
  RandomInputs random(2);
  Circuit circuit = RandomInputs::blank_circuit(2);
  for (int bits = 2; bits < 50; bits += 3) {
    const double c = std::ldexp(1.0, -bits);
    const double s = std::sqrt(1 - (c * c));
    circuit.unitary({0, 1}, {c, s, 0, 0, -s, c, 0, 0, 0, 0, 0.6, 0.8, 0, 0, -0.8, 0.6});
    circuit.gate("rx", {0}, {circuit.parameter("p0")});  // keeps the matrices apart
  }
  const std::vector<double> parameters = random.angles();
  const Vector start = random.state(2);
  EXPECT_LT(distance(run(engine().placement(), circuit, parameters, start),
                     run_reference(circuit, parameters, start)),
            engine().tolerance());
}

TEST_P(OnEveryEngine, DerivativesPassThroughFusedPairs) {
  RandomInputs random(1);
  for (const Circuit& circuit : {random.runs_on_pairs(5, 150), swaps_with_phases()}) {
    const PauliSum observable = random.observable(circuit.qubits(), 10);
    const std::vector<double> parameters = random.angles();
    AdjointEvaluator objective(engine().placement(), lower(FlatCircuit(circuit)), {&observable, 1},
                               {.runs = 1000, .backward = true});
    const std::vector<double> found = derivatives_of(objective, parameters);
    const std::vector<double> expected = reference_derivatives(circuit, observable, parameters);
    EXPECT_LT(distance({found.begin(), found.end()}, {expected.begin(), expected.end()}),
              engine().tolerance());
  }
}

}  // namespace
}  // namespace ketwarp::test
