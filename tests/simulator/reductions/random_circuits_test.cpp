// The reductions against the reference, which has none, on circuits so small that they would not be chosen.
#include <algorithm>
#include <numbers>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/model.hpp>
#include <ketwarp/plan.hpp>
#include <ketwarp/run.hpp>

#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/parity_rotations.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::DoubleNear;
using testing::Pointwise;

// Gates among neighbours, with many that commute, keep a basis state, or join a ladder.
Circuit shallow_circuit(RandomInputs& random, int qubits, int gates) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  const auto one_of = [&](const auto& names) {
    return names[random.between(0, static_cast<int>(names.size()) - 1)];
  };
  for (int k = 0; k < gates; ++k) {
    const int first = random.between(0, qubits - 3);
    std::vector<int> on = {first, first + 1, first + 2};
    std::ranges::rotate(on, on.begin() + random.between(0, 2));
    const Expression angle = one_of(std::array<Expression, 4>{
        circuit.parameter(numbered(random.between(0, 3))), random.angle(), std::numbers::pi,
        circuit.parameter("p4") * circuit.parameter(numbered(random.between(5, 11)))});
    switch (random.between(0, 9)) {
      case 0:
      case 1: circuit.gate(one_of(std::array{"x", "y", "h", "s", "sx"}), {on[0]}); break;
      case 2:
      case 3: circuit.gate(one_of(std::array{"rx", "ry", "rz", "p"}), {on[0]}, {angle}); break;
      case 4:
        circuit.gate(one_of(std::array{"cx", "cy", "cz", "swap", "iswap", "ecr"}), {on[0], on[1]});
        break;
      case 5:
        circuit.gate(one_of(std::array{"rxx", "ryy", "rzz", "rzx", "crx", "crz", "cp"}), {on[0], on[1]},
                     {angle});
        break;
      case 6: circuit.gate("x", {on[0]}, {}, {.controls = {on[1]}, .negative_controls = {on[2]}}); break;
      case 7: circuit.ladder_rotation("+Z-", on, angle); break;
      case 8:
        circuit.gate("cx", {on[0], on[1]})
            .gate(one_of(std::array{"rz", "p"}), {on[1]}, {angle})
            .gate("cx", {on[0], on[1]});
        break;
      default: circuit.pauli_rotation(one_of(std::array{"XYZ", "ZZZ", "YIY"}), on, angle);
    }
  }
  return circuit;
}

PauliSum local_observable(RandomInputs& random, int qubits, int terms) {
  PauliSum sum;
  for (int k = 0; k < terms; ++k) {
    PauliString string;
    for (int factors = random.between(1, 3); factors > 0; --factors)
      string.set({random.between(0, qubits - 1), "XYZZ"[random.between(0, 3)]});
    sum.add(string, random.angle() / 7 / terms);
  }
  return sum;
}

NoiseModel mixed_noise() {
  return parse_noise_model(R"({"format": 1, "channels": [
      {"after": ["rx", "s", "swap"], "kind": "amplitude_damping", "p": 0.2},
      {"after": ["rz", "h", "cz"], "kind": "phase_damping", "p": 0.3},
      {"after": ["y"], "kind": "depolarizing", "p": 0.1},
      {"after": ["rzz", "cy"], "kind": "two_qubit_depolarizing", "p": 0.2}]})");
}

// The values, then their Jacobians, at two points.
struct Comparison {
  Circuit circuit;
  std::vector<PauliSum> observables;
  std::vector<double> points;
  EvaluationOptions use;

  [[nodiscard]] std::vector<double> by(
      const std::function<void(std::span<double>, std::span<double>)>& run) const {
    const std::size_t values = 2 * observables.size();
    std::vector<double> all(values * (1 + RandomInputs::kParameters));
    run(std::span(all).first(values), std::span(all).subspan(values));
    return all;
  }

  [[nodiscard]] std::vector<double> by_batch(Backend backend) const {
    return by([&](auto values, auto slopes) {
      Batch(circuit, observables, 2, {.backend = backend}, use).jacobians(points, values, slopes);
    });
  }

  // Parts of up to `most_bits` stay whole.
  [[nodiscard]] std::vector<double> in_pieces(Backend backend, int most_bits, std::size_t& cones) const {
    const WideCircuit wide =
        join_parity_rotations(decide_known_bits(widen(FlatCircuit(circuit, &use.noise)).value()));
    PlacedPieces pieces = {split_observables(wide, observables, {1, !use.noise.empty(), most_bits}),
                           {{.backend = backend}}};
    cones += pieces.cones;
    const ChosenEvaluator chosen = evaluator_of(std::move(pieces), circuit, 2, use);
    return by([&](auto values, auto slopes) {
      chosen.evaluator->evaluate({.rows = 2,
                                  .points = points,
                                  .values = values,
                                  .wanted = Evaluation::Derivatives::jacobians,
                                  .derivatives = slopes});
    });
  }
};

Comparison random_comparison(int seed, int qubits, int gates, const NoiseModel& noise = {}) {
  RandomInputs random(seed);
  Comparison made = {shallow_circuit(random, qubits, gates),
                     {local_observable(random, qubits, 1 + (seed % 7)), local_observable(random, qubits, 1)},
                     random.angles(std::size_t{2} * RandomInputs::kParameters),
                     {.noise = noise, .noise_method = NoiseMethod::density}};
  for (double& angle : made.points) angle /= 4;
  return made;
}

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
    const Comparison each = random_comparison(seed, qubits, 10 + (seed % 40));
    const std::vector<double> expected = each.by_batch(Backend::reference);
    for (const int most_bits : {0, 28})
      ASSERT_THAT(each.in_pieces(GetParam(), most_bits, cones), Pointwise(DoubleNear(1e-12), expected))
          << "seed " << seed;
  }
  EXPECT_GT(cones, 300);
}

TEST_P(Reductions, ChangeNoNoisyValueOrGradient) {
  std::size_t cones = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Comparison each = random_comparison(seed, 6, 8 + (seed % 16), mixed_noise());
    ASSERT_THAT(each.in_pieces(GetParam(), 0, cones),
                Pointwise(DoubleNear(1e-12), each.by_batch(Backend::reference)))
        << "seed " << seed;
  }
  EXPECT_GT(cones, 30);
}

TEST_P(Reductions, ChangeNoAmplitudeOrShare) {
  int reduced = 0;
  for (int seed = 0; seed < 16; ++seed) {
    RandomInputs random(seed);
    const Circuit circuit = shallow_circuit(random, 22, 44);
    const std::vector<double> point = random.angles();
    reduced += summarize(circuit, options()).widest.empty() ? 0 : 1;
    const State whole = simulate(circuit, point, {.backend = Backend::cpu});
    RunRequest request = {.shots = 4000, .seed = 1, .likeliest = 5, .amplitudes = {0, 77}};
    for (const BasisProbability& each : whole.likeliest(5)) request.amplitudes.push_back(each.index);
    const RunResult found = run_circuit(circuit, point, request, options());
    EXPECT_LT(distance(found.amplitudes, whole.amplitudes(request.amplitudes)), 1e-12) << "seed " << seed;
    for (int k = 0; k < 5; ++k) {
      const auto [index, probability] = found.likeliest.value()[k];
      EXPECT_NEAR(probability, std::norm(found.amplitudes[2 + k]), 1e-12);
      EXPECT_NEAR(probability, std::norm(whole.amplitudes({&index, 1})[0]), 1e-12);
    }
    for (int qubit = 1; qubit < 22; ++qubit) {
      double agreeing = 0;
      for (const auto& [key, count] : found.counts.value())
        agreeing += (key[21 - qubit] == key[22 - qubit] ? 1 : -1) * static_cast<double>(count) / 4000;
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
