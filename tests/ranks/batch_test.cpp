// Rows, starts and shots that ranks share out give the very bits of one process.
#include <cmath>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/shots/trajectories.hpp"
#include "tests/ranks/world.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using Numbers = std::vector<double>;

const NoiseModel kNoise = {
    .channels = {{{"ry"}, Channel::depolarizing(0.02)}, {{"cx"}, Channel::amplitude_damping(0.03)}},
    .readout = {{0.01, 0.03}}};

// With two parameters.
Circuit ladder(int qubits) {
  Circuit circuit(qubits);
  const std::vector angles = {circuit.parameter("a"), circuit.parameter("b")};
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("ry", {qubit}, {angles[qubit % 2]});
  for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  return circuit;
}

// Every kind of result, in two calls, since a sampled batch goes on counting its rows.
Numbers results_of(Batch batch, const Numbers& points) {
  const std::size_t size = points.size() / batch.parameter_count() * batch.observable_count();
  Numbers values(size);
  Numbers errors(size);
  Numbers jacobians(size * batch.parameter_count());
  Numbers products(points.size());
  Numbers all;
  const auto keep = [&](const Numbers& other) {
    for (const Numbers* numbers : {&std::as_const(values), &other})
      all.insert(all.end(), numbers->begin(), numbers->end());
  };
  batch.values(points, values, errors);
  keep(errors);
  batch.jacobians(points, values, jacobians);
  keep(jacobians);
  batch.vector_jacobian_products(points, RandomInputs(5).angles(size), values, products);
  keep(products);
  return all;
}

class SharedBatch : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
    shared_ = on_ranks({.backend = GetParam(), .compilation = Compilation::never});
    single_ = detail::alone(shared_);
  }

  void expect_same_rows(const Circuit& circuit, std::size_t rows, const EvaluationOptions& use) {
    RandomInputs random(rows);
    const std::vector observables = {random.observable(circuit.qubits(), 4),
                                     random.observable(circuit.qubits(), 2)};
    const Numbers points = random.angles(rows * circuit.parameter_names().size());
    EXPECT_EQ(results_of(Batch(circuit, observables, rows, shared_, use), points),
              results_of(Batch(circuit, observables, rows, single_, use), points))
        << rows << " rows";
  }

  void expect_same_shots(const Circuit& circuit, ShotRequest request) {
    const Numbers parameters = {0.7, 1.9};
    request.observables = {parse_pauli_sum("Z0 + 0.5 X1 X2"), parse_pauli_sum("Z2")};
    const ShotResults found = run_shots(circuit, parameters, request, shared_);
    const ShotResults expected = run_shots(circuit, parameters, request, single_);
    EXPECT_EQ(found.counts, expected.counts) << request.shots << " shots";
    for (std::size_t k = 0; k < request.observables.size(); ++k) {
      EXPECT_EQ(found.expectations[k].value, expected.expectations[k].value);
      EXPECT_EQ(found.expectations[k].standard_error, expected.expectations[k].standard_error);
    }
  }

  Options shared_;
  Options single_;
};

TEST_P(SharedBatch, GivesExactRows) {
  const Circuit circuit = RandomInputs(1).circuit(11, 60);
  shared_.distribution = Distribution::batch;
  for (const std::size_t rows : {1, 3, 5, 16}) expect_same_rows(circuit, rows, {});
}

TEST_P(SharedBatch, GivesThePiecesOfAWideCircuit) {
  Circuit circuit(60);
  const std::vector angles = {circuit.parameter("a"), circuit.parameter("b")};
  for (int qubit = 0; qubit < 60; ++qubit) circuit.gate("ry", {qubit}, {angles[qubit % 2] + (0.01 * qubit)});
  for (int qubit = 1; qubit < 60; ++qubit) circuit.gate("cz", {qubit - 1, qubit});
  const std::vector observables = {parse_pauli_sum("X10 + X20 + X30 Z50"), parse_pauli_sum("X59")};
  const Numbers points = {0.1, 0.2, 0.3, 0.4};
  EXPECT_EQ(results_of(Batch(circuit, observables, 2, shared_), points),
            results_of(Batch(circuit, observables, 2, single_), points));
  expect_same_shots(circuit, {.counts = false, .noise = kNoise});
}

TEST_P(SharedBatch, GivesThePartsOfWideShots) {
  Circuit circuit(60);
  circuit.add_register("c", 60);
  const std::vector angles = {circuit.parameter("a"), circuit.parameter("b")};
  for (int qubit = 0; qubit < 60; qubit += 2) {
    circuit.gate("ry", {qubit}, {angles[qubit / 2 % 2]}).measure(qubit, qubit);
    circuit.append_if({qubit}, 1, Circuit(1).gate("h", {0}), {qubit + 1}).measure(qubit + 1, qubit + 1);
  }
  const Numbers point = {0.7, 1.9};
  const ShotRequest request = {.shots = 500, .seed = 3, .noise = kNoise};
  EXPECT_EQ(run_shots(circuit, point, request, shared_).counts,
            run_shots(circuit, point, request, single_).counts);
}

TEST_P(SharedBatch, GivesShiftedSampledAndNoisyRows) {
  for (const std::size_t rows : {1, 5}) {
    expect_same_rows(ladder(4), rows, {.differentiation = Differentiation::parameter_shift});
    expect_same_rows(ladder(4), rows, {.shots = 50, .seed = 3});
    expect_same_rows(ladder(3), rows, {.noise = kNoise, .noise_method = NoiseMethod::density});
  }
  expect_same_rows(ladder(3), 2, {.shots = 50, .seed = 3, .noise = kNoise});
}

TEST_P(SharedBatch, GivesTheBestOfSeveralStarts) {
  const auto search = [](const Options& options) {
    Batch batch(ladder(4), {parse_pauli_sum("Z0 Z3 + X1 + 0.3 Z2")}, 5, options);
    return minimize(batch, random_starts(5, 2, 11));
  };
  const MinimizeResult found = search(shared_);
  const MinimizeResult expected = search(single_);
  EXPECT_EQ(found.start_energies, expected.start_energies);
  EXPECT_EQ(found.parameters, expected.parameters);
  EXPECT_EQ(found.evaluations, expected.evaluations);
}

TEST_P(SharedBatch, GivesNoisyShots) {
  shared_.distribution = Distribution::batch;
  for (const std::uint64_t shots : {1, 2, 7, 3000})
    expect_same_shots(ladder(6).measure_all(), {.shots = shots, .seed = shots, .noise = kNoise});
  // With room for one state, branches are run again from the start.
  expect_same_shots(ladder(6), {.shots = 300, .seed = 1, .noise = kNoise, .memory_budget = 1});
  expect_same_shots(ladder(4), {.shots = 300, .noise = kNoise, .method = NoiseMethod::density});
}

// There the shots of a branch are drawn together.
TEST_P(SharedBatch, GivesShotsOfAPlannedState) {
  expect_same_shots(ladder(detail::kMaxSmallQubits + 1), {.shots = 40, .seed = 2, .noise = kNoise});
}

TEST_P(SharedBatch, GivesShotsOfADynamicCircuit) {
  Circuit circuit = ladder(5);
  circuit.measure_all().reset(1).append_if({0}, 1, Circuit(5).gate("h", {2})).append(ladder(5)).measure(2, 2);
  expect_same_shots(circuit, {.shots = 2000, .seed = 4, .noise = {.readout = {{0.1, 0.2}}}});
}

TEST_P(SharedBatch, WalksOnlyItsShareOfTheBranches) {
  const Circuit circuit = ladder(8);
  const auto branches = [&](Communicator* sharers) {
    detail::ShotPaths paths(circuit, Numbers{0.7, 1.9}, kNoise, detail::ActiveQubits(circuit.qubits()), true);
    detail::Trajectories trajectories(single_, {.qubits = 8}, {}, 0);
    static_cast<void>(trajectories.run(
        {.first = paths.first(), .paths = &paths, .counts = true, .sharers = sharers}, 20'000, 1, nullptr));
    return static_cast<double>(trajectories.effort().branches);
  };
  const double all = branches(nullptr);
  const double own = branches(shared_.communicator.get());
  EXPECT_EQ(detail::sum_over(*shared_.communicator, own), all);
  EXPECT_LT(own, 1.5 * all / detail::rank_count(shared_));
}

TEST_P(SharedBatch, TellsAllOfABadRowAndGoesOn) {
  Circuit circuit(2);
  circuit.gate("ry", {0}, {Expression(1.0) / circuit.parameter("a")});
  Batch batch(circuit, {parse_pauli_sum("Z0")}, 4, shared_);
  Numbers values(4);
  // Only the rank that has the row can have found it.
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "rank ", [&] {
    batch.values(Numbers{1, 1, 1, 0}, values);
    return 0;
  }));
  batch.values(Numbers{1, 1, 1, 2}, values);
  EXPECT_NEAR(values[3], std::cos(0.5), 1e-14);
}

TEST_P(SharedBatch, IsGivenUpIfOneRankHasNoRoom) {
  const auto prepare = [&] {
    return detail::prepare_whole_states(shared_, true, [&](const Options& own) {
      if (shared_.communicator->rank() == 1) throw Error(ErrorKind::out_of_memory, "no room");
      return own.backend;
    });
  };
  EXPECT_FALSE(prepare());
  shared_.distribution = Distribution::batch;
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "rank 1: no room", prepare));
}

INSTANTIATE_TEST_SUITE_P(, SharedBatch, testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& info) { return std::string(to_string(info.param)); });

}  // namespace
}  // namespace ketwarp::test
