// Marginals, and observables that share a read, through the public interface.
#include <gmock/gmock.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/state.hpp>

#include "simulator/spaces/full/shared_bases.hpp"
#include "simulator/spaces/marginals.hpp"
#include "simulator/spaces/observable_set.hpp"
#include "tests/algorithms/physics/physics_fixture.hpp"
#include "tests/simulator/engine/plain_readout.hpp"
#include "tests/simulator/sector/conserving.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

class Probabilities : public Physics {
 protected:
  static Options in(Space space) {
    Options chosen = options();
    chosen.space = space;
    return chosen;
  }
  static bool has_sectors() { return options().backend != Backend::reference; }

  // It leaves no amplitude 0, and the qubits in other places than their own.
  static Circuit scrambling(RandomInputs& random, int qubits) {
    Circuit circuit = RandomInputs::blank_circuit(qubits);
    for (int qubit = 0; qubit < qubits; ++qubit)
      circuit.gate("ry", {qubit}, {circuit.parameter(numbered(qubit % RandomInputs::kParameters)) + qubit});
    for (int qubit = 1; qubit < qubits; ++qubit) {
      circuit.gate("crx", {qubit, qubit - 1}, {random.angle()});
      circuit.gate("swap", {qubit, random.between(0, qubit - 1)});
    }
    return circuit;
  }

  static void expect_marginals(const State& state, const Vector& expected, RandomInputs& random) {
    const int qubits = state.qubits();
    for (const int count : {0, 1, 2, 3, 5, 10, 11, qubits - 1, qubits}) {
      const std::vector<int> chosen = some_qubits(random, qubits, std::min(count, qubits));
      EXPECT_LT(largest_difference(state.probabilities(chosen), plain_marginal(expected, chosen)),
                tolerance())
          << testing::PrintToString(chosen) << " of " << qubits;
    }
  }

  static void expect_batch_values(const Circuit& circuit, const std::vector<PauliSum>& observables,
                                  const Options& chosen, bool gradient) {
    constexpr std::size_t kRows = 3;
    const std::size_t length = circuit.parameter_names().size();
    const std::vector<double> points = RandomInputs(7).angles(kRows * length);
    std::vector<double> expected;
    for (std::size_t row = 0; row < kRows; ++row) {
      const Vector state = run_reference(circuit, std::span(points).subspan(row * length, length));
      for (const double value : plain_expectations(state, observables)) expected.push_back(value);
    }
    // With room for two rows, the second turn is not full.
    Batch batch(circuit, observables, 2, chosen, {.gradient = gradient});
    std::vector<double> values(expected.size());
    for (int repeat = 0; repeat < 2; ++repeat) {
      batch.values(points, values);
      EXPECT_LT(largest_difference(values, expected), tolerance());
      if (!gradient) continue;
      std::vector<double> products(points.size());
      std::ranges::fill(values, 0.0);
      batch.vector_jacobian_products(points, expected, values, products);
      EXPECT_LT(largest_difference(values, expected), tolerance());
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Probabilities,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64},
                                         Where{Backend::reference, Precision::complex128}),
                         testing::PrintToStringParamName());

TEST_P(Probabilities, OfAnyQubitsInAnyOrder) {
  for (const int qubits : {1, 3, 9, 12, 17}) {
    RandomInputs random(qubits);
    const Circuit circuit = scrambling(random, qubits);
    const std::vector<double> point = random.angles();
    const State state = simulate(circuit, point, in(Space::full));
    const std::vector<std::uint64_t> shots = state.sample(50, 1);
    expect_marginals(state, run_reference(circuit, point), random);
    EXPECT_EQ(state.sample(50, 1), shots);
  }
}

TEST_P(Probabilities, OfMoreQubitsThanOnePieceHolds) {
  constexpr int kQubits = 22;
  RandomInputs random(1);
  const Vector amplitudes = random.state(kQubits);
  State state(kQubits, in(Space::full));
  state.assign(amplitudes);
  for (const int count : {2, kQubits - 1, kQubits}) {
    const std::vector<int> chosen = some_qubits(random, kQubits, count);
    const std::vector<double> expected = plain_marginal(amplitudes, chosen);
    EXPECT_LT(largest_difference(state.probabilities(chosen), expected) / std::ranges::max(expected),
              tolerance());
  }
}

TEST_P(Probabilities, OfImpossibleOutcomesAreZero) {
  EXPECT_THAT(State(3, options()).probabilities(std::vector{2, 0}), testing::ElementsAre(1, 0, 0, 0));
  Circuit circuit(127);
  circuit.gate("ry", {60}, {1.0}).gate("cx", {60, 126}).gate("x", {3});
  if (!has_sectors()) return;  // The reference keeps idle qubits.
  const State state = simulate(circuit, {}, options());
  std::vector<double> found = state.probabilities(std::vector{126, 100, 3, 60});
  EXPECT_NEAR(std::exchange(found.at(0b0100), 0), (1 + std::cos(1)) / 2, tolerance());
  EXPECT_NEAR(std::exchange(found.at(0b1101), 0), (1 - std::cos(1)) / 2, tolerance());
  EXPECT_EQ(found, std::vector<double>(16));

  std::vector<PauliSum> observables;
  for (const char* text : {"Z60", "Z60 Z126", "Z3 Z100", "Z7", "X7 + 2 Z3 Z126", "X60 X126"})
    observables.push_back(parse_pauli_sum(text));
  const std::vector<double> expected = {std::cos(1), 1, -1, 1, -2 * std::cos(1), std::sin(1)};
  EXPECT_LT(largest_difference(state.expectations(observables), expected), tolerance());

  RandomInputs random(1);
  for (const int count : {50, 127}) {
    EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "the probabilities of",
                           [&] { return state.probabilities(some_qubits(random, 127, count)); }));
  }
}

TEST_P(Probabilities, NeedDistinctQubitsOfTheState) {
  const State state(3, options());
  constexpr ErrorKind kWrong = ErrorKind::invalid_input;
  EXPECT_TRUE(fails_with(kWrong, "from 0 to 2, so not of qubit 3",
                         [&] { return state.probabilities(std::vector{0, 3}); }));
  EXPECT_TRUE(fails_with(kWrong, "not of qubit -1", [&] { return state.probabilities(std::vector{-1}); }));
  EXPECT_TRUE(fails_with(kWrong, "qubit 1 twice", [&] { return state.probabilities(std::vector{1, 2, 1}); }));
  EXPECT_TRUE(fails_with(kWrong, "qubit 3",
                         [&] { return state.expectations(std::vector{PauliSum(), parse_pauli_sum("Z3")}); }));
  EXPECT_TRUE(state.expectations({}).empty());
}

TEST_P(Probabilities, GiveManyObservablesTogether) {
  for (const int qubits : {2, 9, 10, 11, 12, 15}) {
    RandomInputs random(qubits);
    const Circuit circuit = scrambling(random, qubits);
    const std::vector<double> point = random.angles();
    const std::vector<PauliSum> observables = mostly_diagonal(random, qubits);
    EXPECT_LT(largest_difference(simulate(circuit, point, in(Space::full)).expectations(observables),
                                 plain_expectations(run_reference(circuit, point), observables)),
              tolerance())
        << qubits << " qubits";
    if (qubits > 12) continue;
    for (const bool gradient : {false, true})
      expect_batch_values(circuit, observables, in(Space::full), gradient);
  }
}

TEST_P(Probabilities, GiveObservablesThatShareAnotherBasis) {
  constexpr int kQubits = 16;
  RandomInputs random(1);
  const Circuit circuit = scrambling(random, kQubits);
  const std::vector<double> point = random.angles();
  std::vector<PauliSum> observables = {{}, parse_pauli_sum("X0 + Z0")};
  for (int qubit = 0; qubit < kQubits; ++qubit)
    observables.push_back(parse_pauli_sum("X" + std::to_string(qubit)));
  for (int qubit = 0; qubit < kQubits; ++qubit) {
    const auto letter = [](int at) { return "XYZ"[at % 3] + std::to_string(at); };
    observables.push_back(parse_pauli_sum("Z" + std::to_string(qubit)));
    observables.push_back(
        parse_pauli_sum("0.5 - 2 Y1 + " + letter(qubit) + " " + letter((qubit + 4) % kQubits)));
  }
  EXPECT_EQ(detail::shared_bases(observables, kQubits).size(), 2);
  EXPECT_LT(largest_difference(simulate(circuit, point, in(Space::full)).expectations(observables),
                               plain_expectations(run_reference(circuit, point), observables)),
            tolerance());
}

TEST_P(Probabilities, OfASectorAreThoseOfTheFullState) {
  if (!has_sectors()) GTEST_SKIP() << "the reference has no sectors";
  ConservingInputs inputs(1);
  RandomInputs random(1);
  for (const Filling& filling :
       {Filling::of_spins(7, SpinOrder::interleaved, 3, 4), Filling::of_spins(5, SpinOrder::blocked, 2, 0),
        Filling::of_spins(4, SpinOrder::blocked, 4, 1), Filling::of_chain(12, 5), Filling::of_chain(19, 9)}) {
    const Circuit circuit = inputs.circuit(filling, 80, filling.kinds.size() == 1);
    const std::vector<double> point = inputs.parameters();
    const State state = simulate(circuit, point, in(Space::sector));
    const Vector expected = run_reference(circuit, point);
    expect_marginals(state, expected, random);
    std::vector<PauliSum> observables = mostly_diagonal(random, filling.qubits());
    if (observables.size() > 150) observables.erase(observables.begin() + 30, observables.end() - 20);
    EXPECT_LT(largest_difference(state.expectations(observables), plain_expectations(expected, observables)),
              tolerance());
    EXPECT_EQ(state.space(), Space::sector);
    if (filling.qubits() > 18) expect_batch_values(circuit, observables, in(Space::sector), true);
  }
}

TEST_P(Probabilities, OfEachMemberOfABatch) {
  constexpr int kQubits = 13;
  constexpr int kMembers = 3;
  const detail::Placement placement =
      detail::make_placement(detail::choose_backend(in(Space::full), {.qubits = kQubits}));
  const Array pairs = detail::allocate_vectors(placement.options, {kMembers, 2}, kQubits);
  RandomInputs random(3);
  const std::vector<int> chosen = {12, 0, 7};
  std::vector<double> expected;
  for (int member = 0; member < kMembers; ++member) {
    Vector amplitudes = random.state(kQubits);
    pairs.at(0, member).at(0, 0).assign(Array::wrap(amplitudes.data(), {1 << kQubits}, DType::complex128)
                                            .as(pairs.dtype())
                                            .to(pairs.device()));
    for (const double chance : plain_marginal(amplitudes, chosen)) expected.push_back(chance);
  }
  std::vector<double> found(expected.size());
  detail::read_marginals(placement, detail::members_of(pairs, 0, kMembers), detail::Layout::natural(kQubits),
                         chosen, found);
  EXPECT_LT(largest_difference(found, expected), tolerance());
}

TEST(ObservableSet, IsLoadedOnlyWhereItSavesReads) {
  const auto backend = detail::make_cpu_backend(DType::complex128, 1);
  const auto is_loaded = [&](std::initializer_list<const char*> texts) {
    std::vector<PauliSum> observables;
    for (const char* text : texts) observables.push_back(parse_pauli_sum(text));
    return detail::ObservableSet::load(*backend, observables, detail::Layout::natural(10), 1) != nullptr;
  };
  EXPECT_TRUE(is_loaded({"Z0", "Z1 Z2", "Z3 + Z4", "Z9", "X0"}));
  EXPECT_FALSE(is_loaded({"Z0", "Z1"}));
  EXPECT_FALSE(is_loaded({"Z0 + X0", "Z1 + X1", "Z2 + X2", "Z3 + X3", "Y4"}));
}

}  // namespace
}  // namespace ketwarp::test
