// From |0...0>, passes leave out the tiles that no gate has reached, and the way back those that it has left.
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

Circuit ladders(int qubits, int layers) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  for (int layer = 0; layer < layers; ++layer) {
    for (int qubit = 0; qubit < qubits; ++qubit)
      circuit.gate("ry", {qubit}, {circuit.parameter(numbered((layer + qubit) % RandomInputs::kParameters))});
    for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  }
  return circuit;
}

// The share of the state that each step takes, there and back.
std::vector<double> shares_of(const Circuit& circuit, bool from_zero) {
  const LoweredCircuit lowered = lower(FlatCircuit(circuit));
  const PlannedCircuit plan =
      plan_segment(lowered.segment, {.entry = Layout::natural(circuit.qubits()),
                                     .tile_shape = [](int) { return TileShape{12, 4, 3}; },
                                     .angle_count = lowered.angles.size(),
                                     .only_from_zero = from_zero,
                                     .backward = true});
  std::vector<double> shares;
  for (const Step& step : plan.program->steps)
    shares.push_back(std::ldexp(static_cast<double>(step.blocks), 12 - step.qubits));
  return shares;
}

TEST(EmptyTiles, OnlyAFewPassesOfALadderTakeTheWholeState) {
  const std::vector<double> shares = shares_of(ladders(40, 3), true);
  EXPECT_GE(shares.size(), 10);
  EXPECT_EQ(shares.front(), 1) << "it writes the zeros";
  EXPECT_LT(std::accumulate(shares.begin(), shares.end(), 0.0), 4.5);
}

TEST(EmptyTiles, AnyOtherStartHasNone) { EXPECT_THAT(shares_of(ladders(40, 3), false), testing::Each(1)); }

TEST_P(OnEveryEngine, GatesThatSpreadAgreeWithTheReference) {
  const Placement placement = engine().placement();
  const int qubits = engine().tile_bits() + 4;
  int narrow_there = 0;
  int narrow_back = 0;
  for (int seed = 0; seed < engine().repeats(6); ++seed) {
    RandomInputs random(seed);
    const Circuit circuit = random.spreading(qubits, 12);
    const LoweredCircuit lowered = lower(FlatCircuit(circuit));
    const PlannedCircuit plan = plan_segment(
        lowered.segment, request_for(placement, lowered, qubits, {.from_zero = true, .backward = true}));
    for (std::size_t k = 0; k < plan.program->steps.size(); ++k) {
      const Step& step = plan.program->steps[k];
      const auto* pass = std::get_if<Pass>(&step.work);
      if (pass != nullptr && step.blocks < bit(step.qubits - pass->tile_bits()))
        ++(k < plan.forward_steps ? narrow_there : narrow_back);
    }

    const std::vector<double> parameters = seed % 2 == 0 ? random.angles() : random.special_angles();
    EXPECT_LT(distance(run(placement, circuit, parameters), run_reference(circuit, parameters)),
              engine().tolerance())
        << "seed " << seed;
    const PauliSum observable = random.observable(qubits, 6);
    AdjointEvaluator objective(placement, lowered, {&observable, 1}, {.backward = true});
    EXPECT_THAT(derivatives_of(objective, parameters),
                testing::Pointwise(testing::DoubleNear(engine().tolerance()),
                                   reference_derivatives(circuit, observable, parameters)))
        << "seed " << seed;
  }
  if (engine().repeats(6) == 1) return;
  EXPECT_GT(narrow_there, 0);
  EXPECT_GT(narrow_back, 0);
}

}  // namespace
}  // namespace ketwarp::test
