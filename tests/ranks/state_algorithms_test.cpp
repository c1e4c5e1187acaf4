#include <ketwarp/batch.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/evolution.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/qaoa.hpp>
#include <ketwarp/shots.hpp>

#include "tests/ranks/spread_fixture.hpp"

namespace ketwarp::test {
namespace {

class SpreadAlgorithms : public SpreadTest {
 protected:
  // `results_with` takes options, and returns numbers.
  template <class Results>
  void expect_as_in_one_process(const Results& results_with, double allowed) const {
    const std::vector<double> found = results_with(spread());
    if (rank() == 0) expect_near(found, results_with(single()), allowed);
    EXPECT_FALSE(found.empty());
  }
};
INSTANTIATE_TEST_SUITE_P(, SpreadAlgorithms,
                         testing::Values(Engine{Engine::Kind::cpu}, Engine{Engine::Kind::interpreted}),
                         testing::PrintToStringParamName());

// A Heisenberg ring in an uneven field, which conserves the number of ones.
PauliSum ring(int qubits) {
  PauliSum sum;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    const std::uint64_t pair = (1U << qubit) | (1U << ((qubit + 1) % qubits));
    sum.add({pair, 0, 0.1}).add({pair, pair, 0.1}).add({0, pair, 0.07}).add({0, 1U << qubit, 0.03 * qubit});
  }
  return sum;
}

Circuit entangled(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("u", {qubit}, {1 + (0.1 * qubit), 0.3 * qubit, 0});
  for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("crx", {qubit - 1, qubit}, {0.9});
  return circuit;
}

std::vector<double> means_of(const ShotResults& results) {
  std::vector<double> means;
  for (const Estimate& mean : results.expectations)
    means.insert(means.end(), {mean.value, mean.standard_error});
  return means;
}

TEST_P(SpreadAlgorithms, MeasurementsAndResetsTakeTheBranchesOfOneProcess) {
  for (const int qubits : {5, qubits_for(9)}) {
    Circuit circuit = entangled(qubits);
    circuit.add_register("c", 3);
    circuit.measure(qubits - 1, 0).measure(0, 1).reset(qubits - 2);
    circuit.append_if({0}, 1, Circuit(qubits).gate("h", {qubits - 1}));
    circuit.append(entangled(qubits)).measure(qubits - 1, 2);
    Vector start = RandomInputs(1).state(qubits);
    ShotRequest request{.shots = 400, .seed = 5, .observables = {ring(qubits)}};
    const auto means = [&](const Options& options) {
      return means_of(run_shots(circuit, {}, request, options));
    };
    expect_as_in_one_process(means, 1e-12);
    request.initial_state = Array::wrap(start.data(), {std::ssize(start)}, DType::complex128);
    request.memory_budget = 1;
    expect_as_in_one_process(means, 1e-12);
  }
}

TEST_P(SpreadAlgorithms, CountsShowWhatAMeasurementOnARankBitLeft) {
  const int qubits = qubits_for(9);
  Circuit circuit(qubits);
  circuit.add_register("c", 3);
  circuit.gate("ry", {qubits - 1}, {2 * std::asin(0.5)}).gate("cx", {qubits - 1, 0}).measure(qubits - 1, 0);
  circuit.reset(qubits - 1).gate("h", {qubits - 1}).measure(0, 1).measure(qubits - 1, 2);
  Counts counts = run_shots(circuit, {}, {.shots = 8000, .seed = 1}, spread()).counts;
  EXPECT_EQ(counts.size(), 4);
  for (const auto& [key, mean] : {std::pair{"000", 3000}, {"100", 3000}, {"011", 1000}, {"111", 1000}})
    EXPECT_NEAR(counts[key], mean, 5 * std::sqrt(mean)) << key;
}

TEST_P(SpreadAlgorithms, NoiseTakesTheTrajectoriesOfOneProcess) {
  const int qubits = qubits_for(9);
  // The chances of these depend on entries off the diagonal, of one qubit and of two.
  const Channel onto_plus({{0.5, 0.5, 0.5, 0.5}, {0.5, -0.5, -0.5, 0.5}});
  std::vector<Vector> onto_bell(2, Vector(16));
  for (const int entry : {0, 3, 12, 15}) onto_bell[0][entry] = 0.5;
  for (int entry = 0; entry < 16; ++entry)
    onto_bell[1][entry] = (entry % 5 == 0 ? 1.0 : 0.0) - onto_bell[0][entry];
  Circuit circuit = entangled(qubits);
  for (const int qubit : {qubits - 1, qubits - 2, 0}) circuit.gate("sx", {qubit}).gate("ry", {qubit}, {0.4});
  circuit.gate("cz", {qubits - 1, qubits - 2}).gate("cz", {8, qubits - 1});
  const NoiseModel noise{.channels = {{{"sx"}, onto_plus},
                                      {{"ry"}, Channel::amplitude_damping(0.3)},
                                      {{"cz"}, Channel(onto_bell)}}};
  expect_as_in_one_process(
      [&](const Options& options) {
        return means_of(
            run_shots(circuit, {}, {.shots = 12, .observables = {ring(qubits)}, .noise = noise}, options));
      },
      1e-12);
}

TEST_P(SpreadAlgorithms, BatchesWeighTheirObservables) {
  RandomInputs random(2);
  const int qubits = qubits_for(9);
  const Circuit circuit = entangled(qubits).append(random.circuit(qubits, 30));
  const std::vector<PauliSum> observables = {ring(qubits), random.observable(qubits, 8)};
  const std::vector<double> points = random.angles(3 * RandomInputs::kParameters);
  expect_as_in_one_process(
      [&](const Options& options) {
        std::vector<double> results(6 + points.size());
        Batch(circuit, observables, 3, options)
            .vector_jacobian_products(points, std::vector<double>{1, 0.5, -1.0 / 3, 1, 0, 0.25},
                                      std::span(results).first(6), std::span(results).subspan(6));
        return results;
      },
      1e-12);
}

TEST_P(SpreadAlgorithms, SampledValuesLieNearTheExactOne) {
  const int qubits = qubits_for(9);
  const Estimate sampled =
      Objective(entangled(qubits), ring(qubits), spread(), {.shots = 20'000}).estimate({});
  EXPECT_LT(sampled.standard_error, 0.01);
  EXPECT_NEAR(sampled.value, Objective(entangled(qubits), ring(qubits), single()).value({}),
              5 * sampled.standard_error);
}

TEST_P(SpreadAlgorithms, ChemistryAndSearchesAgreeWithOneProcess) {
  const int qubits = qubits_for(9);
  const PauliSum hamiltonian = ring(qubits);
  const Circuit circuit = uccsd(qubits, 2);
  const std::vector<double> start = RandomInputs(3).angles(circuit.parameter_names().size());
  expect_as_in_one_process(
      [&](const Options& options) {
        std::vector<double> results = excitation_gradients(simulate(entangled(qubits), {}, options),
                                                           hamiltonian, singles_and_doubles(qubits, 2));
        Objective objective(circuit, hamiltonian, options);
        const Array tensor = objective.geometric_tensor(start).copy();
        const std::span entries(static_cast<const double*>(tensor.data()), 2 * tensor.size());
        results.insert(results.end(), entries.begin(), entries.end());
        results.push_back(minimize(objective, start, {.max_iterations = 3}).energy);
        return results;
      },
      1e-12);
}

TEST_P(SpreadAlgorithms, QaoaAgreesWithOneProcess) {
  const int qubits = qubits_for(9);
  QaoaProblem problem;
  for (int qubit = 1; qubit < qubits; ++qubit) problem.cost.add({.z = 3U << (qubit - 1), .coefficient = 1});
  problem.cost.add({.z = 1U << (qubits - 1), .coefficient = 1});
  for (const double share : {1.0, 0.3}) {
    expect_as_in_one_process(
        [&](const Options& options) {
          const QaoaResult found =
              qaoa(problem, {.cvar = share, .shots = 20'000, .search = {.max_iterations = 2}}, options);
          const QaoaStage& stage = found.stages.back();
          return std::vector{stage.expected, stage.cvar,         stage.optimum_probability,
                             found.optimum,  found.best_sampled, static_cast<double>(found.optimum_bits)};
        },
        1e-10);
  }
}

TEST_P(SpreadAlgorithms, LanczosFindsTheLevelsOfOneProcess) {
  for (const int qubits : {6, qubits_for(9)}) {
    expect_as_in_one_process(
        [&](const Options& options) {
          std::vector<double> results;
          for (const Eigenstate& level :
               lowest_eigenstates(ring(qubits), {.count = 2, .electrons = 2}, options)) {
            results.insert(results.end(), {level.energy, level.state.expectation(ring(qubits)),
                                           level.state.expectation(electron_number(qubits))});
          }
          return results;
        },
        1e-12);
  }
}

TEST_P(SpreadAlgorithms, EvolutionGivesTheStateOfOneProcess) {
  const int qubits = qubits_for(9);
  const auto evolved = [&](const Options& options) {
    State state = simulate(entangled(qubits), {}, options);
    evolve(state, ring(qubits), 1.5, {.tolerance = 1e-13});
    return state.to_vector();
  };
  EXPECT_LT(distance(evolved(spread()), evolved(single())), 1e-12);
}

TEST_P(SpreadAlgorithms, OneRankCancelsAll) {
  Options options = spread();
  if (rank() == 1) options.progress = [](double) { return false; };
  const int qubits = qubits_for(9);
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled",
                         [&] { return lowest_eigenstates(ring(qubits), {}, options); }));
  // So long that the runner stops between its steps.
  const int many = qubits_for(GetParam().needs_gpu() ? 26 : 20);
  Circuit circuit(many);
  for (int repeat = 0; repeat < 60; ++repeat) circuit.append(entangled(many));
  State state(many, options);
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { state.apply(circuit); }));
  EXPECT_EQ(state.amplitudes(std::array<std::uint64_t, 1>{0}).front(), 1.0);
}

}  // namespace
}  // namespace ketwarp::test
