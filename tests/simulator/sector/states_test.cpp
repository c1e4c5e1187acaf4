#include <array>
#include <numeric>

#include <gmock/gmock.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/operations.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

TEST_P(InSector, ReadoutIsThatOfTheFullState) {
  ConservingInputs inputs(1);
  for (const Filling& filling :
       {Filling::of_spins(6, SpinOrder::interleaved, 3, 3), Filling::of_chain(12, 5)}) {
    const Circuit circuit = inputs.circuit(filling, 120, filling.kinds.size() == 1);
    const std::vector<double> point = inputs.parameters();
    const State state = simulate(circuit, point, in_sector());
    const Vector expected = run_reference(circuit, point);
    std::vector<double> chances;
    for (const std::complex<double> amplitude : expected) chances.push_back(std::norm(amplitude));

    constexpr std::size_t kShots = 400'000;
    std::vector<double> counts(expected.size());
    for (const std::uint64_t index : state.sample(kShots, 3)) ++counts.at(index);
    for (std::size_t index = 0; index < counts.size(); ++index) {
      const double mean = chances[index] * kShots;
      ASSERT_NEAR(counts[index], mean, mean < 1e-20 ? 0.5 : 3 + (5 * std::sqrt(mean))) << index;
    }
    EXPECT_EQ(state.sample(100, 3), state.sample(100, 3));

    std::vector<double> sorted = chances;
    std::ranges::sort(sorted, std::greater());
    for (const std::size_t count : {3, 2000}) {
      const std::vector<BasisProbability> likeliest = state.likeliest(count);
      ASSERT_EQ(likeliest.size(), count);
      for (std::size_t k = 0; k < count; ++k) {
        EXPECT_NEAR(likeliest[k].probability, sorted[k], tolerance());
        EXPECT_NEAR(likeliest[k].probability, chances[likeliest[k].index], tolerance());
      }
    }
    EXPECT_EQ(state.space(), Space::sector);
  }
}

// From real to complex, from two counts to one, and then to the full space.
TEST_P(InSector, AStateMovesAsLaterCircuitsNeed) {
  ConservingInputs inputs(2);
  const Circuit first = uccsd(14, 6);
  const std::vector<double> angles = random_angles(first.parameter_names().size(), 1);
  State state = simulate(first, angles, options());
  Vector expected = run_reference(first, angles);
  std::vector<std::uint64_t> all(expected.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<double> point = inputs.parameters();
  for (const Circuit& next : {inputs.circuit(Filling::of_spins(7, SpinOrder::interleaved, 0, 0), 20, true),
                              inputs.circuit(Filling::of_spins(7, SpinOrder::interleaved, 0, 0), 20, false),
                              inputs.circuit(Filling::of_chain(14, 0), 20, false),
                              inputs.circuit(Filling::of_chain(14, 1), 20, false)}) {
    EXPECT_EQ(state.space(), Space::sector);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "",
                           [&] { state.apply(next, std::vector<double>(point.size(), NAN)); }));
    state.apply(next, point);
    expected = run_reference(next, point, expected);
    EXPECT_LT(distance(state.amplitudes(all), expected), tolerance());
  }
  EXPECT_EQ(state.space(), Space::full);
}

TEST_P(InSector, AStateTooWideForTheFullSpaceStaysAsItWas) {
  const Circuit circuit = uccsd(44, 2);
  State state = simulate(circuit, random_angles(circuit.parameter_names().size(), 1), options());
  const double before = state.expectation(parse_pauli_sum("Z0"));
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "needs the full state",
                         [&] { state.apply(Circuit(44).gate("h", {0})); }));
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "44 qubits need", [&] { return state.to_vector(); }));
  EXPECT_EQ(state.expectation(parse_pauli_sum("Z0")), before);
  state.reset();
  EXPECT_EQ(state.likeliest(1).front().index, 0);
  state.apply(Circuit(44).gate("x", {43}).gate("swap", {43, 7}));
  EXPECT_EQ(state.sample(1, 0).front(), 1 << 7);
}

TEST_P(InSector, MemoryIsCheckedFirst) {
  Circuit circuit(64);
  for (int qubit = 0; qubit < 64; qubit += 2) circuit.gate("x", {qubit});
  for (int qubit = 0; qubit < 63; ++qubit) circuit.gate("xy", {qubit, qubit + 1}, {1});
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "in a sector of 1832624140942590",
                         [&] { return simulate(circuit, {}, options()); }));
}

TEST_P(InSector, APlanServesStatesInEitherSpace) {
  const Circuit circuit = uccsd(14, 6);
  Plan plan(circuit, options());
  EXPECT_EQ(plan.summary().space, Space::sector);
  State own(plan);
  State full(14, options());
  for (const std::uint64_t seed : {1, 2}) {
    const std::vector<double> point = random_angles(circuit.parameter_names().size(), seed);
    for (State* state : {&own, &full}) {
      state->reset();
      state->apply(plan, point);
    }
    EXPECT_EQ(own.space(), Space::sector);
    EXPECT_EQ(full.space(), Space::full);
    const std::vector<std::uint64_t> indices = {0b111111, 0b11001111, 1};
    EXPECT_LT(distance(own.amplitudes(indices), full.amplitudes(indices)), tolerance());
  }
}

TEST_P(InSector, ACancelledRunLeavesZero) {
  // Long enough to report on a GPU.
  const bool is_gpu = options().backend == Backend::gpu;
  const Circuit circuit = is_gpu ? uccsd(30, 14) : uccsd(24, 12);
  Options stopping = in_sector();
  stopping.progress = [](double done) { return done == 0; };
  State state(circuit.qubits(), stopping);
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "",
                         [&] { state.apply(circuit, std::vector(circuit.parameter_names().size(), 0.1)); }));
  EXPECT_EQ(state.amplitudes(std::array<std::uint64_t, 1>{0}).front(), 1.0);
}

TEST_P(InSector, TheGeometricTensorIsThatOfTheFullState) {
  const Circuit circuit = uccsd(8, 4);
  const std::vector<double> point = random_angles(circuit.parameter_names().size(), 1);
  const PauliSum observable = parse_pauli_sum("Z0");
  const Array expected =
      Objective(circuit, observable, {.backend = Backend::reference}).geometric_tensor(point);
  EXPECT_LT(linalg::max_norm(linalg::subtract(
                Objective(circuit, observable, in_sector()).geometric_tensor(point), expected)),
            10 * tolerance());
}

}  // namespace

}  // namespace ketwarp::test
