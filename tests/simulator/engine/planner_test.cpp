#include <algorithm>
#include <numbers>
#include <random>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

PlannedCircuit plan_for_large_tiles(const Circuit& circuit, bool backward = false) {
  const LoweredCircuit lowered = lower(FlatCircuit(circuit));
  return plan_segment(lowered.segment, {.entry = Layout::natural(circuit.qubits()),
                                        .tile_shape = [](int) { return TileShape{12, 4, 3}; },
                                        .angle_count = lowered.angles.size(),
                                        .backward = backward});
}

TEST(Planner, SwapsCostNoPass) {
  const PlannedCircuit plan = plan_for_large_tiles(Circuit(40).gate("swap", {0, 39}));
  EXPECT_TRUE(plan.program->steps.empty());
  EXPECT_EQ(plan.exit.to_stored(1), u64{1} << 39);
}

TEST(Planner, PhasesAndControlsNeedNoPlaceInTheTile) {
  Circuit circuit(50);
  for (int qubit = 1; qubit < 50; ++qubit)
    circuit.gate("rzz", {qubit - 1, qubit}, {0.1 * qubit}).gate("cx", {qubit, 0});
  EXPECT_EQ(plan_for_large_tiles(circuit).program->steps.size(), 1);
}

TEST(Planner, ALadderOfFlipsInOneTileNeedsOnlyTheLoadAndTheStore) {
  Circuit circuit(12);
  for (int qubit = 1; qubit < 12; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  const PlannedCircuit plan = plan_for_large_tiles(circuit);
  ASSERT_EQ(plan.program->steps.size(), 1);
  EXPECT_EQ(std::get<Pass>(plan.program->steps[0].work).stages.size(), 2);
}

TEST(Planner, SingleExcitationsShareAPass) {
  Circuit circuit(12);
  for (int qubit = 1; qubit < 8; ++qubit) circuit.excitation({qubit - 1}, {qubit}, circuit.parameter("t"));
  EXPECT_EQ(plan_for_large_tiles(circuit).program->steps.size(), 1);
}

TEST(Planner, AFourierTransformOf30QubitsTakesThreePasses) {
  Circuit circuit(30);
  for (int target = 29; target >= 0; --target) {
    circuit.gate("h", {target});
    for (int other = 0; other < target; ++other)
      circuit.gate("cp", {other, target}, {std::ldexp(std::numbers::pi, other - target)});
  }
  EXPECT_EQ(plan_for_large_tiles(circuit).program->steps.size(), 3);
}

TEST(Planner, EveryTileLoadsAndStoresItsLowBitsByNeighbouringThreads) {
  const PlannedCircuit plan = plan_for_large_tiles(RandomInputs(1).circuit(36, 1500), true);
  ASSERT_GT(plan.program->steps.size(), 20);
  for (const Step& step : plan.program->steps) {
    const auto* pass = std::get_if<Pass>(&step.work);
    if (pass == nullptr) continue;
    EXPECT_THAT(std::span(pass->header.load.of_thread).first(3), testing::ElementsAre(1, 2, 4));
    EXPECT_THAT(std::span(pass->header.store.of_thread).first(3), testing::ElementsAre(1, 2, 4));
  }
}

TEST(Planner, PartialSumsOfALargeGradientStayASmallShareOfMemory) {
  Circuit circuit(31);
  for (int i = 0; i < 2000; ++i) circuit.gate("ry", {i % 31}, {circuit.parameter(numbered(i))});
  const PlannedCircuit plan = plan_for_large_tiles(circuit, true);
  EXPECT_EQ(plan.derivatives.size(), 2000);
  EXPECT_LT(table_bytes(*plan.program), (u64{64} << 30) / 50);
}

TEST(Planner, EndsInAnyLayoutThatIsAskedFor) {
  constexpr int kQubits = 15;
  RandomInputs random(2);
  const Placement placement = Engine{}.placement();
  for (int round = 0; round < 10; ++round) {
    const Circuit circuit = random.circuit(kQubits, 20);
    const LoweredCircuit lowered = lower(FlatCircuit(circuit));
    PlanRequest request = request_for(placement, lowered, kQubits, {.runs = 1});
    request.exit = request.entry;
    std::ranges::shuffle(std::span(request.exit->position).first(kQubits), std::mt19937(round));
    PlannedRunner runner(placement, plan_segment(lowered.segment, request), lowered);
    EXPECT_EQ(runner.plan().exit, request.exit);
    ResidentState state(make_space(placement, kQubits));
    const std::vector<double> parameters = random.angles();
    state.apply(runner, parameters);
    EXPECT_LT(distance(contents(state), run_reference(circuit, parameters)), 1e-12);
  }
}

// So many tiles that the partial sums are added up several times on the way back.
TEST(Planner, SumsThatAreFinishedInSeveralRoundsLandInTheRightPlaces) {
  constexpr int kQubits = 10;
  RandomInputs random(3);
  const Circuit circuit = random.circuit(kQubits, 400);
  const PlannedCircuit plan = plan_for_large_tiles(Circuit(30).append(circuit), true);
  std::vector<int> times_finished(plan.program->overlap_count);
  int rounds = 0;
  for (const Step& step : plan.program->steps) {
    EXPECT_LE(step.overlaps_waiting + step.overlap_count, plan.program->overlaps_held);
    if (!step.finishes_sums) continue;
    ++rounds;
    for (u32 i = step.first_overlap - step.overlaps_waiting; i < step.first_overlap + step.overlap_count;
         ++i) {
      ++times_finished.at(i);
    }
  }
  EXPECT_GT(rounds, 1);
  EXPECT_THAT(times_finished, testing::Each(1));
}

TEST(CpuKernels, EveryInstructionSetAgreesWithTheReference) {
  constexpr int kQubits = 13;
  RandomInputs random(4);
  const Circuit circuit = random.circuit(kQubits, 150);
  const PauliSum observable = random.observable(kQubits, 20);
  const std::vector<double> parameters = random.angles();
  const Vector state = run_reference(circuit, parameters);
  const std::vector<double> derivatives = reference_derivatives(circuit, observable, parameters);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const Engine& engine : {Engine{}, Engine{.precision = Precision::complex64}}) {
      SCOPED_TRACE(hwy::TargetName(target) + engine.name());
      EXPECT_LT(distance(run(engine.placement(), circuit, parameters), state), engine.tolerance());
      AdjointEvaluator objective(engine.placement(), lower(FlatCircuit(circuit)), {&observable, 1},
                                 {.runs = 1000, .backward = true});
      EXPECT_THAT(derivatives_of(objective, parameters),
                  testing::Pointwise(testing::DoubleNear(engine.tolerance()), derivatives));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace ketwarp::test
