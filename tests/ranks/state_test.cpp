#include <filesystem>
#include <numeric>

#include <ketwarp/batch.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/fidelity_kernel.hpp>
#include <ketwarp/npy.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>
#include <ketwarp/verify.hpp>

#include "simulator/placement/placement.hpp"
#include "tests/ranks/spread_fixture.hpp"
#include "tests/simulator/engine/plain_readout.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

class SpreadState : public SpreadTest {};
INSTANTIATE_TEST_SUITE_P(, SpreadState, spread_engines(), testing::PrintToStringParamName());

// Compiling takes seconds a circuit, so only these run in that tier too.
class SpreadPasses : public SpreadTest {};
INSTANTIATE_TEST_SUITE_P(, SpreadPasses, spread_engines(), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Compiled, SpreadPasses, testing::Values(Engine{Engine::Kind::compiled}),
                         testing::PrintToStringParamName());

// Leaves no amplitude 0, so that every rank has work.
Circuit dense_circuit(RandomInputs& random, int qubits, int gates) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("u", {qubit}, {1 + (0.1 * qubit), random.angle(), 0});
  circuit.append(random.circuit(qubits, gates));
  for (const int fermions : {1, 2}) random.add_excitation(circuit, fermions);
  return circuit.append(random.circuit(qubits, gates / 4));
}

// With strings that flip every qubit, or all but one, and so are wider than a share.
PauliSum wide_observable(RandomInputs& random, int qubits) {
  const std::uint64_t all = (std::uint64_t{1} << qubits) - 1;
  return random.observable(qubits, 24).add({all, 0, 0.1}).add({all, all - 2, -0.1}).add({all - 1, 7, 0.1});
}

TEST_P(SpreadPasses, RandomCircuitsGiveTheReferenceState) {
  RandomInputs random(1);
  for (int repeat = 0; repeat < GetParam().repeats(8); ++repeat) {
    for (const int local : {4, 8, 9, 10, 12}) {
      const int qubits = qubits_for(local);
      const Circuit circuit = dense_circuit(random, qubits, 60);
      const std::vector<double> parameters = repeat == 1 ? random.special_angles() : random.angles();
      EXPECT_EQ(summarize(circuit, spread()).exchanges != 0, qubits > 9);
      const Vector found = simulate(circuit, parameters, spread()).to_vector();
      EXPECT_LT(distance(found, run_reference(circuit, parameters)), tolerance()) << qubits << " qubits";
      EXPECT_LT(distance(found, simulate(circuit, parameters, single()).to_vector()), tolerance());
    }
  }
}

TEST_P(SpreadPasses, AdjointGradientsAreThoseOfTheReference) {
  RandomInputs random(2);
  for (int repeat = 0; repeat < GetParam().repeats(5); ++repeat) {
    for (const int local : {5, 9, 11}) {
      const int qubits = qubits_for(local);
      const Circuit circuit = dense_circuit(random, qubits, 50);
      const PauliSum observable = wide_observable(random, qubits);
      Objective objective(circuit, observable, spread());
      Objective alone(circuit, observable, single());
      for (const std::vector<double>& parameters : {random.angles(), random.special_angles()}) {
        const auto evaluate = [&](Objective& which) {
          std::vector<double> results(parameters.size() + 1);
          results[0] = which.value_and_gradient(parameters, std::span(results).subspan(1));
          return results;
        };
        const std::vector<double> found = evaluate(objective);
        expect_near(found, reference_derivatives(circuit, observable, parameters), tolerance());
        expect_near(found, evaluate(alone), tolerance());
        EXPECT_NEAR(objective.value(parameters), found[0], tolerance());
      }
    }
  }
}

TEST_P(SpreadState, MarginalsAndProductsOfZCoverTheRankBits) {
  RandomInputs random(21);
  for (const int local : {3, 9, 13}) {
    const int qubits = qubits_for(local);
    const Circuit circuit = dense_circuit(random, qubits, 40);
    const std::vector<double> parameters = random.angles();
    const State state = simulate(circuit, parameters, spread());
    const Vector expected = run_reference(circuit, parameters);
    for (int count = 0; count <= qubits; ++count) {
      const std::vector<int> chosen = some_qubits(random, qubits, count);
      expect_near(state.probabilities(chosen), plain_marginal(expected, chosen), tolerance());
    }
    const std::vector<PauliSum> observables = mostly_diagonal(random, qubits);
    std::vector<double> values(observables.size());
    Batch(circuit, observables, 1, spread()).values(parameters, values);
    for (const std::vector<double>& found : {values, state.expectations(observables)})
      expect_near(found, plain_expectations(expected, observables), tolerance());
  }
}

TEST_P(SpreadState, AnExcitationMayBeWiderThanAShare) {
  RandomInputs random(12);
  const int qubits = qubits_for(9);
  const PauliSum observable = wide_observable(random, qubits);
  // The lowest qubit is raised or lowered, and comes first in the ladder or later.
  for (const std::string_view pattern : {"+-", "-+", "--+"}) {
    for (const int first : {0, 1, 2}) {
      std::string operands;
      std::string ladder;
      for (int k = 0; k < qubits; ++k) {
        operands.append(k == 0 ? "" : ", ").append(std::to_string((first + k) % qubits));
        ladder += pattern[k % pattern.size()];
      }
      std::string text = R"({"format": 1, "parameters": ["t"], "qubits": )";
      text.append(std::to_string(qubits)).append(R"(, "operations": [)");
      text.append(R"({"gate": "excitation", "params": ["t"], "qubits": [)").append(operands);
      text.append(R"(], "ladder": ")").append(ladder).append(R"("}]})");
      Circuit circuit(qubits);
      for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("u", {qubit}, {1.5, random.angle(), 0});
      circuit.append(parse_circuit(text));

      const std::vector<double> parameters = {0.9};
      const Vector found = simulate(circuit, parameters, spread()).to_vector();
      EXPECT_LT(distance(found, run_reference(circuit, parameters)), tolerance()) << text;
      std::vector<double> results(2);
      results[0] = Objective(circuit, observable, spread())
                       .value_and_gradient(parameters, std::span(results).subspan(1));
      expect_near(results, reference_derivatives(circuit, observable, parameters), tolerance());
    }
  }
}

// A share this large has the GPU's largest tiles and its trips, and may trade bits below the highest.
TEST_P(SpreadPasses, LargeSharesAgreeWithOneProcess) {
  RandomInputs random(3);
  const int qubits = qubits_for(20);
  Circuit circuit(qubits);
  for (int layer = 0; layer < 2; ++layer) {
    for (int qubit = 0; qubit < qubits; ++qubit) {
      circuit.gate("ry", {qubit}, {circuit.parameter(numbered(qubit % 4))});
      circuit.gate("cx", {qubit, ((3 * qubit) + 1) % qubits == qubit ? 0 : ((3 * qubit) + 1) % qubits});
    }
  }
  PauliSum field;
  for (int qubit = 0; qubit < qubits; qubit += 3)
    field.add({.x = 1U << (qubits - 1 - qubit), .coefficient = 0.1});
  const std::vector<double> parameters = random.angles(4);
  const auto results_with = [&](const Options& options) {
    std::vector<double> results(parameters.size());
    Objective objective(circuit, field, options, {.evaluations = 1});
    const double value = objective.value_and_gradient(parameters, results);
    results.push_back(value);
    for (const BasisProbability& each : simulate(circuit, parameters, options).likeliest(3))
      results.push_back(each.probability);
    return results;
  };
  const std::vector<double> found = results_with(spread());
  if (rank() == 0) expect_near(found, results_with(single()), tolerance());
}

TEST_P(SpreadState, EveryGateWorksOnRankBits) {
  RandomInputs random(4);
  const int qubits = qubits_for(9);
  const Vector start = random.state(qubits);
  State state(qubits, spread());
  for (const GateDescription& gate : list_gates()) {
    // Once with the first operands on the rank bits, and once with the last.
    std::vector<int> operands(gate.qubits);
    std::iota(operands.rbegin(), operands.rend(), qubits - gate.qubits);
    for (int order = 0; order < 2; ++order, std::ranges::reverse(operands)) {
      const std::vector<double> angles = random.angles(gate.parameters.size());
      Circuit circuit(qubits);
      circuit.gate(gate.name, operands, {angles.begin(), angles.end()});
      state.assign(start);
      state.apply(circuit);
      EXPECT_LT(distance(state.to_vector(), run_reference(circuit, {}, start)), tolerance()) << gate.name;
    }
  }
}

TEST_P(SpreadState, TakesGatesThatFlipMoreQubitsThanAShareHas) {
  RandomInputs random(5);
  const int qubits = qubits_for(9);
  std::vector<int> all(qubits);
  std::iota(all.begin(), all.end(), 0);
  for (int repeat = 0; repeat < 4; ++repeat) {
    Circuit circuit = dense_circuit(random, qubits, 8);
    random.add_pauli_rotation(circuit, qubits);
    circuit.pauli_rotation(std::string(qubits - repeat % 2, 'Y') + std::string(repeat % 2, 'X'), all,
                           circuit.parameter("p0"));
    const std::vector<double> parameters = random.angles();
    const Verification found =
        verify(circuit, parameters, std::array{wide_observable(random, qubits)}, spread());
    EXPECT_LT(found.max_error, tolerance());
  }
}

TEST_P(SpreadState, APlanAppliesToAUsedState) {
  RandomInputs random(6);
  const Circuit circuit = dense_circuit(random, qubits_for(10), 40);
  Plan plan(circuit, spread());
  EXPECT_EQ(plan.summary().ranks, ranks());
  State state(plan);
  Vector expected;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const std::vector<double> parameters = random.angles();
    state.apply(plan, parameters);
    expected = run_reference(circuit, parameters, expected);
  }
  EXPECT_LT(distance(state.to_vector(), expected), tolerance());
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "ranks but the state is",
                         [&] { State(circuit.qubits(), single()).apply(plan, random.angles()); }));
}

TEST_P(SpreadState, ReadsResultsInAnyLayoutAndLeavesTheStateAsItWas) {
  RandomInputs random(7);
  for (const int qubits : {4, 10, qubits_for(10)}) {
    const Circuit circuit = dense_circuit(random, qubits, 60);
    const std::vector<double> parameters = random.angles();
    const Vector expected = run_reference(circuit, parameters);
    State state = simulate(circuit, parameters, spread());
    std::vector<std::uint64_t> indices(expected.size());
    std::iota(indices.rbegin(), indices.rend(), 0);
    const Vector before = state.amplitudes(indices);
    EXPECT_LT(distance(before, {expected.rbegin(), expected.rend()}), tolerance());

    const PauliSum observable = wide_observable(random, qubits);
    EXPECT_NEAR(state.expectation(observable), reference_expectation(expected, observable), tolerance());
    EXPECT_EQ(state.expectation(PauliSum()), 0);
    EXPECT_EQ(state.amplitudes(indices), before);

    std::ranges::sort(indices, std::greater(), [&](std::uint64_t i) { return std::norm(expected[i]); });
    for (const std::size_t count : {std::size_t{5}, expected.size()}) {
      const std::vector<BasisProbability> likeliest = state.likeliest(count);
      for (std::size_t k = 0; k < count; ++k) {
        EXPECT_NEAR(likeliest.at(k).probability, std::norm(expected[indices[k]]), tolerance());
        EXPECT_NEAR(likeliest.at(k).probability, std::norm(expected.at(likeliest[k].index)), tolerance());
      }
    }
    State zero(qubits, spread());
    EXPECT_LT(std::abs(overlap(zero, state) - expected[0]), tolerance());
  }
}

TEST_P(SpreadState, EquallyLikelyStatesComeInOrderOfIndex) {
  const int qubits = qubits_for(9);
  State state(qubits, spread());
  state.assign(Vector(std::size_t{1} << qubits, std::pow(0.5, qubits / 2.0)));
  state.apply(Circuit(qubits).gate("swap", {0, qubits - 1}).gate("swap", {1, 8}));
  std::uint64_t next = 0;
  for (const BasisProbability& each : state.likeliest(6)) EXPECT_EQ(each.index, next++);
  EXPECT_EQ(next, 6);
}

TEST_P(SpreadState, ShotsFollowTheProbabilitiesAndTheSeed) {
  RandomInputs random(8);
  constexpr std::size_t kShots = 200'000;
  for (const int qubits : {5, qubits_for(9)}) {
    const Circuit circuit = dense_circuit(random, qubits, 40);
    const std::vector<double> parameters = random.angles();
    const State state = simulate(circuit, parameters, spread());
    const std::vector<std::uint64_t> shots = state.sample(kShots, 3);
    EXPECT_EQ(shots, state.sample(kShots, 3));
    EXPECT_NE(shots, state.sample(kShots, 4));
    for (const std::uint64_t last : detail::gather_each(*spread().communicator, shots.back()))
      EXPECT_EQ(last, shots.back());

    // Only the first half, which would be lopsided if the shots came rank by rank.
    const Vector expected = run_reference(circuit, parameters);
    std::vector<double> seen(expected.size());
    for (const std::uint64_t index : std::span(shots).first(kShots / 2)) ++seen.at(index);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      const double mean = std::norm(expected[i]) * kShots / 2;
      EXPECT_NEAR(seen[i], mean, 6 * std::sqrt(mean + 1)) << "index " << i;
    }
  }
}

TEST_P(SpreadState, SavesAndLoadsNumPyFiles) {
  RandomInputs random(9);
  const ScratchFolder folder;  // each rank has its own
  const std::string path = folder.path() + "/state.npy";
  for (const int qubits : {4, 10, qubits_for(10)}) {
    Vector start = random.state(qubits);
    write_npy(path, Array::wrap(start.data(), {std::ssize(start)}, DType::complex128));
    State state(qubits, spread());
    state.load(path);
    const Circuit circuit = dense_circuit(random, qubits, 20);
    const std::vector<double> parameters = random.angles();
    state.apply(circuit, parameters);
    std::filesystem::remove(path);
    state.save(path);
    EXPECT_EQ(std::filesystem::exists(path), rank() == 0);
    if (rank() != 0) continue;
    Vector saved(start.size());
    read_npy(path).as(DType::complex128).copy_to_host(std::as_writable_bytes(std::span(saved)));
    EXPECT_LT(distance(saved, run_reference(circuit, parameters, start)), tolerance());
  }
}

TEST_P(SpreadState, AFileThatFailsOnOneRankFailsOnAll) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/state.npy";
  const int qubits = qubits_for(9);
  Vector halves(std::size_t{1} << qubits);
  halves.front() = halves.back() = 1;
  const auto write = [&] {
    write_npy(path, Array::wrap(halves.data(), {std::ssize(halves)}, DType::complex128));
  };
  State state(qubits, spread());
  if (rank() != 1) write();
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "rank 1: cannot read", [&] { state.load(path); }));
  write();
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "has norm 1.414", [&] { state.load(path); }));
  EXPECT_EQ(state.expectation(parse_pauli_sum("1")), 1);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "has shape", [&] { State(3, spread()).load(path); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "cannot write", [&] { state.save(path + "/none.npy"); }));
}

TEST_P(SpreadState, WhatNeedsTheWholeStateIsRefusedByName) {
  State state(qubits_for(9), spread());
  const auto refuses = [](std::string_view name, const auto& call) {
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, name, call));
  };
  refuses("a view of the amplitudes", [&] { return state.view(); });
  refuses("Schmidt spectrum", [&] { return schmidt_spectrum(state, std::array{0}); });
  refuses("reduced density matrix", [&] { return reduced_density_matrix(state, std::array{0}); });
  refuses("fidelity kernel", [&] {
    return fidelity_kernel(RandomInputs::blank_circuit(2), RandomInputs(1).angles(), {}, spread());
  });
  refuses("density method",
          [&] { return run_shots(Circuit(2), {}, {.method = NoiseMethod::density}, spread()); });
  Options reference = spread();
  reference.backend = Backend::reference;
  refuses("reference back end", [&] { return State(2, reference); });
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "on each of", [&] { return State(50, spread()); }));
}

TEST_P(SpreadState, AllRanksRefuseTablesThatOneHasNoRoomFor) {
  const std::uint64_t tables = rank() == 1 ? std::uint64_t{1} << 60 : 0;
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "of workspace",
                         [&] { detail::require_memory(spread(), {.qubits = qubits_for(9)}, tables); }));
}

TEST_P(SpreadState, OnlyLargeStatesAreSpreadUnasked) {
  Options automatic = spread();
  automatic.distribution = Distribution::automatic;
  EXPECT_EQ(State(qubits_for(9), automatic).view().size(), 1 << qubits_for(9));
  EXPECT_EQ(summarize(joining_all(qubits_for(17)), automatic).ranks, 1);
  EXPECT_EQ(summarize(joining_all(qubits_for(18)), automatic).ranks, ranks());
}

}  // namespace
}  // namespace ketwarp::test
