#include <cmath>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/shots/retracer.hpp"
#include "simulator/shots/running_mean.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

// Outcomes that are unitary, that have an inverse, and that have none.
NoiseModel mixed_noise() {
  return parse_noise_model(R"({"format": 1, "channels": [
      {"kind": "depolarizing", "p": 0.1, "after": ["ch"]},
      {"kind": "amplitude_damping", "p": 0.3, "after": ["sxdg"]},
      {"kind": "amplitude_damping", "p": 0.98, "after": ["sx"]}]})");
}

// Its only noisy gates, each with so many outcomes: 2, 2, 16, 2.
Circuit noisy_circuit(RandomInputs& random, int qubits) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  const auto any_angle = [&] { return circuit.parameter(numbered(random.between(0, 11))); };
  for (const std::string name : {"sxdg", "sx", "ch", "sxdg"}) {
    const int a = random.between(0, qubits - 1);
    const int b = (a + random.between(1, qubits - 1)) % qubits;
    for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("ry", {qubit}, {any_angle()});
    circuit.gate("cx", {b, a}).gate("rz", {a}, {any_angle()});
    circuit.gate(name, name == "ch" ? std::vector{a, b} : std::vector{a});
    circuit.gate("rx", {a}, {any_angle() * any_angle()}).gate("p", {a}, {any_angle()});
    circuit.gate(name == "sx" ? "crz" : "cp", {a, b}, {any_angle()}).gate("rzz", {a, b}, {any_angle()});
    random.add_pauli_rotation(circuit, 3);
    random.add_excitation(circuit, 1);
  }
  return circuit;
}

Numbers exact_gradient(const Circuit& circuit, const PauliSum& observable, const Numbers& point) {
  Numbers gradient(point.size());
  Objective(circuit, observable, {.backend = Backend::cpu},
            {.differentiation = Differentiation::parameter_shift,
             .noise = mixed_noise(),
             .noise_method = NoiseMethod::density})
      .value_and_gradient(point, gradient);
  return gradient;
}

// The sum over all ways through the channels, which is exact. The states have `qubits`, the circuit's first.
Numbers over_all_ways(const Circuit& circuit, const PauliSum& observable, const Numbers& point, int qubits,
                      const Options& options) {
  const NoiseModel noise = mixed_noise();
  LoweredCircuit lowered = reduce(circuit, {.noise = &noise, .needs_all_qubits = true}, options).lowered;
  Numbers angles(lowered.angles.size());
  lowered.angles.evaluate(point, angles);
  const std::vector<ShotStep> variable = steps_of(lowered);
  std::vector<ShotStep> steps = variable;
  std::vector<std::pair<std::vector<Detour>, double>> ways = {{{}, 1}};
  for (u32 k = 0; k < steps.size(); ++k) {
    if (steps[k].kind == ShotStep::Kind::gate) {
      steps[k].gate = with_angles(steps[k].gate, angles);
      if (runs_unplanned(options, qubits)) steps[k].gate = as_small_matrix(steps[k].gate);
      continue;
    }
    for (const auto& [detours, weight] : std::exchange(ways, {})) {
      for (u32 outcome = 0; outcome < steps[k].channel->outcomes().size(); ++outcome) {
        const double factor = (ways.size() % 3) + 1;
        ways.emplace_back(detours, weight * steps[k].channel->outcomes()[outcome].most / (factor * factor))
            .first.push_back({k, outcome, factor});
      }
    }
  }
  EXPECT_EQ(ways.size(), 128);

  constexpr std::size_t kWidth = 4;
  Retracer retracer(make_placement(options), qubits, {&observable, 1}, kWidth);
  const std::vector<StepBack> back = way_back(variable, steps);
  Numbers sum(angles.size());
  for (std::size_t first = 0; first < ways.size(); first += kWidth) {
    std::vector rows(kWidth, Numbers(sum.size()));
    std::array<Retracing, kWidth> batch;
    for (std::size_t k = 0; k < kWidth; ++k) batch[k] = {ways[first + k].first, 0.4, rows[k]};
    retracer.run({steps, back, std::array{1.0}}, batch);
    for (std::size_t k = 0; k < kWidth * sum.size(); ++k)
      sum[k / kWidth] += ways[first + (k % kWidth)].second * rows[k % kWidth][k / kWidth];
  }
  Numbers gradient(point.size());
  lowered.angles.pull_back(sum, gradient);
  return gradient;
}

class TrajectoryGradients : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
};

TEST_P(TrajectoryGradients, AddUpToTheDensityMatrixsOverAllOutcomes) {
  for (const auto& [used, qubits] : {std::pair{3, 3}, {4, 4}, {5, 5}, {6, 6}, {6, 7}, {3, 17}}) {
    if (qubits > 5 && GetParam() == Backend::reference) continue;
    RandomInputs random(qubits);
    const Circuit circuit = noisy_circuit(random, used);
    const PauliSum observable = random.observable(used, 8);
    const Numbers point = random.angles();
    const Numbers expected = exact_gradient(circuit, observable, point);
    EXPECT_THAT(over_all_ways(circuit, observable, point, qubits, {.backend = GetParam()}),
                Pointwise(DoubleNear(1e-12), expected))
        << qubits;
    if (qubits > 7 || GetParam() == Backend::reference) continue;
    EXPECT_THAT(over_all_ways(circuit, observable, point, qubits,
                              {.backend = GetParam(), .precision = Precision::complex64}),
                Pointwise(DoubleNear(1e-5), expected))
        << qubits;
  }
}

// With two shots, a baseline that held the shot's own value would lose half of the jumps' part.
TEST_P(TrajectoryGradients, AreUnbiasedWithFewShotsAndALargeConstant) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("a")}).gate("sx", {0}).gate("ry", {0}, {circuit.parameter("b")});
  circuit.gate("sxdg", {0}).gate("rx", {0}, {circuit.parameter("a")});
  const PauliSum observable = parse_pauli_sum("Z0 + 0.5 X0 + 1000");
  const Numbers point = {0.9, 1.7};
  Objective drawn(circuit, observable, {.backend = GetParam()},
                  {.shots = 2, .seed = 1, .noise = mixed_noise()});
  std::array<RunningMean, 2> means;
  Numbers gradient(2);
  for (int repeat = 0; repeat < 4000; ++repeat) {
    drawn.value_and_gradient(point, gradient);
    for (std::size_t k = 0; k < 2; ++k) means[k].add(gradient[k]);
  }
  const Numbers expected = exact_gradient(circuit, observable, point);
  for (std::size_t k = 0; k < 2; ++k) {
    const Estimate found = means[k].estimate();
    EXPECT_LT(found.standard_error, 0.01);
    EXPECT_NEAR(found.value, expected[k], 4 * found.standard_error);
  }
}

// Its states shrink beyond the range of single precision, unless they are scaled up on the way.
TEST_P(TrajectoryGradients, SurviveManyJumpsAlikeOnAnyThreads) {
  Circuit circuit(2);
  for (int round = 0; round < 150; ++round) circuit.gate("h", {0}).gate("sx", {0}).gate("sxdg", {1});
  circuit.gate("ry", {0}, {circuit.parameter("a")}).gate("cx", {0, 1}).gate("sxdg", {1});
  circuit.gate("rx", {1}, {circuit.parameter("b")});
  const PauliSum observable = parse_pauli_sum("Z0 + Z1");
  const Numbers point = {0.9, 1.7};
  const auto gradient_with = [&](int threads) {
    const bool is_single = GetParam() != Backend::reference;
    Numbers gradient(2);
    Objective(circuit, observable,
              {.backend = GetParam(),
               .precision = is_single ? Precision::complex64 : Precision::complex128,
               .threads = threads},
              {.shots = 400, .noise = mixed_noise()})
        .value_and_gradient(point, gradient);
    return gradient;
  };
  const Numbers found = gradient_with(1);
  EXPECT_THAT(found, Pointwise(DoubleNear(0.1), exact_gradient(circuit, observable, point)));
  EXPECT_EQ(gradient_with(3), found);
}

INSTANTIATE_TEST_SUITE_P(, TrajectoryGradients,
                         testing::Values(Backend::cpu, Backend::reference, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

}  // namespace
}  // namespace ketwarp::test
