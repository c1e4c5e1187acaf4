// The reductions against the reference, which has none, on circuits so small that they would not be chosen.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/model.hpp>
#include <ketwarp/plan.hpp>
#include <ketwarp/run.hpp>

#include "tests/simulator/reductions/shallow.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::DoubleNear;
using testing::Pointwise;

class Reductions : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Options options() { return {.backend = GetParam()}; }
};

TEST_P(Reductions, ChangeNoValueOrGradient) {
  std::size_t cones = 0;
  for (int seed = 0; seed < 480; ++seed) {
    const int qubits = seed % 48 == 47 ? 16 : 10 + (seed % 3);
    const Comparison each(seed, qubits, 10 + (seed % 40));
    const std::vector<double> expected = each.by_reference();
    for (const int most_bits : {0, 28})
      ASSERT_THAT(each.in_pieces(GetParam(), most_bits, cones), Pointwise(DoubleNear(1e-12), expected))
          << "seed " << seed;
  }
  EXPECT_GT(cones, 300);
}

TEST_P(Reductions, ChangeNoNoisyValueOrGradient) {
  std::size_t cones = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Comparison each(seed, 6, 8 + (seed % 16), mixed_noise());
    ASSERT_THAT(each.in_pieces(GetParam(), 0, cones), Pointwise(DoubleNear(1e-12), each.by_reference()))
        << "seed " << seed;
  }
  EXPECT_GT(cones, 30);
}

TEST_P(Reductions, ChangeNoAmplitudeOrShare) {
  // A GPU runs a smaller state whole, in less time than its parts take to plan.
  const int qubits = GetParam() == Backend::gpu ? 28 : 22;
  int reduced = 0;
  for (int seed = 0; seed < 16; ++seed) {
    RandomInputs random(seed);
    const Circuit circuit = shallow_circuit(random, qubits, 2 * qubits);
    const std::vector<double> point = random.angles();
    reduced += summarize(circuit, options()).widest.empty() ? 0 : 1;
    const State whole = simulate(circuit, point, {.backend = GetParam(), .space = Space::full});
    RunRequest request = {.shots = 4000, .seed = 1, .likeliest = 5, .amplitudes = {0, 77}};
    for (const BasisProbability& each : whole.likeliest(5)) request.amplitudes.push_back(each.index);
    const RunResult found = run_circuit(circuit, point, request, options());
    EXPECT_LT(distance(found.amplitudes, whole.amplitudes(request.amplitudes)), 1e-12) << "seed " << seed;
    for (int k = 0; k < 5; ++k) {
      const auto [index, probability] = found.likeliest.value()[k];
      EXPECT_NEAR(probability, std::norm(found.amplitudes[2 + k]), 1e-12);
      EXPECT_NEAR(probability, std::norm(whole.amplitudes({&index, 1})[0]), 1e-12);
    }
    for (int qubit = 1; qubit < qubits; ++qubit) {
      double agreeing = 0;
      for (const auto& [key, count] : found.counts.value())
        agreeing +=
            (key[qubits - 1 - qubit] == key[qubits - qubit] ? 1 : -1) * static_cast<double>(count) / 4000;
      EXPECT_NEAR(agreeing,
                  whole.expectation(PauliSum().add(PauliString::of_masks(0, u64{3} << (qubit - 1)), 1)),
                  0.08);
    }
  }
  EXPECT_GE(reduced, 10);
}

// Each qubit is turned by its own angle, and then joined to the next by cz.
Circuit graph_chain(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("ry", {qubit}, {circuit.parameter("a") + (0.01 * qubit)});
  for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("cz", {qubit - 1, qubit});
  return circuit;
}

TEST_P(Reductions, ServeEveryCallOnAWideCircuit) {
  Circuit circuit = graph_chain(300);
  const std::vector observables = {parse_pauli_sum("X100 Z250")};
  const auto exact = [](double a) {
    return std::sin(a + 1) * std::cos(a + 0.99) * std::cos(a + 1.01) * std::cos(a + 2.5);
  };
  const auto slope = [&](double a) { return (exact(a + 1e-4) - exact(a - 1e-4)) / 2e-4; };
  std::vector point = {0.2};
  std::vector gradient = {0.0};
  EXPECT_NEAR(Objective(circuit, observables[0], options()).value_and_gradient(point, gradient), exact(0.2),
              1e-12);
  EXPECT_NEAR(gradient[0], slope(0.2), 1e-7);
  EXPECT_NEAR(run_circuit(circuit, point, {.observables = observables}, options()).expectations[0],
              exact(0.2), 1e-12);

  const ModelArguments at = {.weights = Array::wrap(point.data(), {1}, DType::float64)};
  Model(circuit, {.observables = observables}, 1, options())
      .forward(at, Array::wrap(gradient.data(), {1, 1}, DType::float64), std::vector{at, at});
  EXPECT_NEAR(gradient[0], 0.04 * (slope(0.201) - slope(0.199)) / 0.002, 1e-6);

  ShotRequest noisy = {.shots = 20000, .counts = false, .observables = observables};
  noisy.noise =
      parse_noise_model(R"({"format": 1, "channels": [{"after": "ry", "kind": "depolarizing", "p": 0.1}]})");
  const double damped = std::pow(0.9, 4) * exact(0.2);
  const Estimate sampled = run_shots(circuit, point, noisy, options()).expectations[0];
  EXPECT_NEAR(sampled.value, damped, 5 * sampled.standard_error);
  EXPECT_LT(sampled.standard_error, 1e-3);
  noisy.method = NoiseMethod::density;
  EXPECT_NEAR(run_shots(circuit, point, noisy, options()).expectations[0].value, damped, 1e-12);

  circuit.add_register("c", 1);
  circuit.gate("h", {100}).measure(100, 0);
  const double ones = (1 - (exact(0.2) / std::cos(2.7))) / 2;
  EXPECT_NEAR(
      static_cast<double>(run_shots(circuit, point, {.shots = 40000}, options()).counts.at("1")) / 40000,
      ones, 0.01);
}

INSTANTIATE_TEST_SUITE_P(, Reductions, testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

TEST(WideCircuits, NameTheTermThatIsTooWide) {
  Circuit circuit = graph_chain(300);
  for (int qubit = 1; qubit < 200; ++qubit) circuit.gate("h", {qubit}).gate("ch", {qubit - 1, qubit});
  for (const auto& [term, words] : {std::pair("Z0 + Z48", "the light cone of Z48 has 50 qubits"),
                                    {"Z0 + Z150", "the light cone of Z150 has 152 qubits"}}) {
    const PauliSum observable = parse_pauli_sum(term);
    EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, words, [&] { return Objective(circuit, observable); }));
  }
}

TEST(WideCircuits, LeaveOutQubitsThatOnlyWaitInShots) {
  const Circuit circuit = parse_circuit(R"(OPENQASM 3; include "stdgates.inc"; qubit[127] q; bit[2] c;
      x q[96]; id q; c[0] = measure q[96]; if (c[0]) { h q[3]; x q[5]; } c[1] = measure q[5];)");
  const NoiseModel noise = parse_noise_model(
      R"({"format": 1, "channels": [{"after": "id", "kind": "amplitude_damping", "p": 0.4}]})");
  const Counts counts = run_shots(circuit, {}, {.shots = 10000, .noise = noise}).counts;
  EXPECT_THAT(counts, testing::ElementsAre(testing::Key("00"), testing::Key("11")));
  EXPECT_NEAR(static_cast<double>(counts.at("11")), 6000, 250);
}

}  // namespace
}  // namespace ketwarp::test
