#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/model.hpp>
#include <ketwarp/state.hpp>

#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

constexpr std::int64_t kRows = 3;

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Numbers moved(Numbers point, const Numbers& direction, double by) {
  for (std::size_t k = 0; k < point.size(); ++k) point[k] += by * direction[k];
  return point;
}

// Central differences, with the error of second order taken out.
Numbers slope_of(const std::function<Numbers(const Numbers&)>& function, const Numbers& point,
                 const Numbers& direction) {
  constexpr double kStep = 1e-4;
  Numbers slope(function(point).size());
  for (const auto& [by, weight] : {std::pair{1, 8}, {-1, -8}, {2, -1}, {-2, 1}})
    slope = moved(slope, function(moved(point, direction, by * kStep)), weight / (12 * kStep));
  return slope;
}

// A model as a function of one list of numbers: the inputs, the weights, then the amplitudes' parts.
class FlatModel {
 public:
  FlatModel(const Circuit& circuit, const ModelSignature& signature, const Options& options,
            const EvaluationOptions& use = {})
      : model_(circuit, signature, 1, options, use),
        inputs_(std::ssize(signature.inputs)),
        weights_(std::ssize(model_.weight_names())),
        amplitudes_(signature.takes_amplitudes ? std::int64_t{1} << circuit.qubits() : 0),
        gives_state_(signature.gives_state) {}

  [[nodiscard]] std::size_t arguments() const { return (kRows * (inputs_ + (2 * amplitudes_))) + weights_; }
  [[nodiscard]] std::size_t outputs() const { return kRows * model_.output_count() * (gives_state_ ? 2 : 1); }

  Numbers forward(Numbers at, std::vector<Numbers> along = {}) {
    Numbers found(outputs());
    model_.forward(split(at), table(found), split(along));
    return found;
  }

  Numbers backward(Numbers at, Numbers cotangents, std::vector<Numbers> along = {}) {
    Numbers found(arguments());
    model_.backward(split(at), table(cotangents), split(found), split(along));
    return found;
  }

 private:
  ModelArguments split(Numbers& all) const {
    double* const weights = all.data() + (kRows * inputs_);
    return {Array::wrap(all.data(), {kRows, inputs_}, DType::float64),
            Array::wrap(weights, {weights_}, DType::float64),
            Array::wrap(weights + weights_, {kRows, amplitudes_}, DType::complex128)};
  }
  std::vector<ModelArguments> split(std::vector<Numbers>& several) const {
    std::vector<ModelArguments> all(several.size());
    std::ranges::transform(several, all.begin(), [&](Numbers& each) { return split(each); });
    return all;
  }
  Array table(Numbers& numbers) const {
    return Array::wrap(numbers.data(), {kRows, static_cast<std::int64_t>(model_.output_count())},
                       gives_state_ ? DType::complex128 : DType::float64);
  }

  Model model_;
  std::int64_t inputs_;
  std::int64_t weights_;
  std::int64_t amplitudes_;
  bool gives_state_;
};

Numbers small_numbers(RandomInputs& random, std::size_t count) {
  return moved(Numbers(count), random.angles(count), 0.1);
}

// Each derivative of first and second order, against differences of the order below.
void check_derivatives(FlatModel& model, RandomInputs& random, const Numbers& at) {
  const Numbers u = small_numbers(random, at.size());
  const Numbers v = small_numbers(random, at.size());
  const Numbers cotangents = small_numbers(random, model.outputs());
  const auto near_slope_of = [&](const std::function<Numbers(const Numbers&)>& function) {
    return Pointwise(DoubleNear(1e-8), slope_of(function, at, u));
  };
  const Numbers slope = model.forward(at, {u});
  EXPECT_THAT(slope, near_slope_of([&](const Numbers& x) { return model.forward(x); }));
  EXPECT_NEAR(dot(model.backward(at, cotangents), u), dot(cotangents, slope), 1e-11);
  EXPECT_THAT(model.backward(at, cotangents, {u}),
              near_slope_of([&](const Numbers& x) { return model.backward(x, cotangents); }));
  EXPECT_NEAR(dot(model.forward(at, {u, v}), cotangents), dot(model.backward(at, cotangents, {u}), v), 1e-10);
}

class Models : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Options options() { return {.backend = GetParam()}; }
};

std::vector<ModelSignature> signatures_for(RandomInputs& random, int qubits) {
  std::vector<ModelSignature> all;
  for (const bool amplitudes : {false, true}) {
    const ModelSignature takes = {.inputs = {"p7", "p2"}, .takes_amplitudes = amplitudes};
    all.insert(all.end(), 3, takes);
    all.end()[-3].observables = {random.observable(qubits, 4), random.observable(qubits, 1),
                                 random.observable(qubits, 2)};
    all.end()[-2].probabilities = {qubits - 1, 0};
    all.end()[-1].gives_state = true;
  }
  return all;
}

// What the reference says of one row.
Numbers expected_row(const Circuit& circuit, const ModelSignature& signature, const Numbers& at,
                     std::size_t row) {
  constexpr std::size_t kInputs = 2 * kRows;
  Numbers parameters(at.begin() + kInputs, at.begin() + kInputs + RandomInputs::kParameters - 2);
  parameters.insert(parameters.begin() + 2, at[(2 * row) + 1]);
  parameters.insert(parameters.begin() + 7, at[2 * row]);
  Vector start(signature.takes_amplitudes ? std::size_t{1} << circuit.qubits() : 0);
  for (std::size_t k = 0, part = at.size() - (2 * (kRows - row) * start.size()); k < start.size();
       ++k, part += 2)
    start[k] = {at[part], at[part + 1]};
  const Vector state = run_reference(circuit, parameters, start);
  Numbers outputs(signature.probabilities.empty() ? 0 : 4);
  for (const PauliSum& observable : signature.observables)
    outputs.push_back(reference_expectation(state, observable));
  for (std::size_t k = 0; k < state.size(); ++k) {
    if (signature.gives_state) outputs.insert(outputs.end(), {state[k].real(), state[k].imag()});
    if (!signature.probabilities.empty())
      outputs[(k >> (circuit.qubits() - 1)) + (2 * (k & 1))] += std::norm(state[k]);
  }
  return outputs;
}

TEST_P(Models, AgreeWithTheReferenceAndWithTheirOwnDifferences) {
  for (const int qubits : {3, 4, 5, 10}) {
    if (qubits == 10 && GetParam() == Backend::reference) continue;
    RandomInputs random(qubits);
    Circuit circuit = random.circuit(qubits, 16);
    circuit.gate("gphase", {}, {circuit.parameter("p0") * circuit.parameter("p2")});
    for (const ModelSignature& signature : signatures_for(random, qubits)) {
      SCOPED_TRACE(testing::Message()
                   << qubits << " qubits, amplitudes " << signature.takes_amplitudes << ", state "
                   << signature.gives_state << ", observables " << signature.observables.size());
      FlatModel model(circuit, signature, options());
      Numbers at = small_numbers(random, model.arguments());
      for (double& part : std::span(at).subspan((2 * kRows) + RandomInputs::kParameters - 2))
        part /= std::sqrt(1 << qubits);
      Numbers expected;
      for (std::size_t row = 0; row < kRows; ++row)
        std::ranges::copy(expected_row(circuit, signature, at, row), std::back_inserter(expected));
      EXPECT_THAT(model.forward(at), Pointwise(DoubleNear(1e-12), expected));
      check_derivatives(model, random, at);
    }
  }
}

TEST_P(Models, ReadLargerStatesOnTheirDevice) {
  constexpr int kQubits = 14;
  constexpr int kIdle = 6;
  RandomInputs random(1);
  Circuit circuit = RandomInputs::blank_circuit(kQubits);
  circuit.append(random.spreading(kQubits - 1, 2), {13, 12, 0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11});
  circuit.gate("swap", {0, 13});
  const std::vector<int> chosen = {13, kIdle, 2, 11, 0};
  FlatModel model(circuit, {.probabilities = chosen}, options());
  const Numbers at = random.angles();
  const Numbers found = model.forward(at);
  EXPECT_THAT(std::span(found).first(32),
              Pointwise(DoubleNear(1e-12), simulate(circuit, at, options()).probabilities(chosen)));
  const Numbers u = small_numbers(random, at.size());
  const Numbers cotangents = small_numbers(random, model.outputs());
  const Numbers slope = slope_of([&](const Numbers& x) { return model.forward(x); }, at, u);
  ASSERT_GT(std::abs(dot(cotangents, slope)), 1e-3);
  EXPECT_NEAR(dot(model.backward(at, cotangents), u), dot(cotangents, slope), 1e-8);
}

TEST_P(Models, FollowEveryFunctionInAnAngle) {
  const Circuit circuit =
      parse_circuit(R"(OPENQASM 3; include "stdgates.inc"; input float a; input float b; qubit[2] q;
      ry(sin(a) * cos(b) + tan(a / b)) q[0]; rx(arcsin(a) - arccos(b) * arctan(a)) q[1];
      cry(exp(a) + log(b) + sqrt(a * b)) q[0], q[1]; rz(a ** b + (-a) ** 2) q[0]; h q[0];)");
  RandomInputs random(1);
  FlatModel model(circuit, {.probabilities = {0, 1}}, options());
  check_derivatives(model, random, {0.3, 0.6});
  const Numbers u = {1, 1};
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "beyond the second", [&] { model.forward({0.3, 0.6}, {u, u, u}); }));
}

TEST_P(Models, HaveAllDerivativesByLinearAngles) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {(2 * circuit.parameter("a")) + 1});
  FlatModel model(circuit, {.observables = {parse_pauli_sum("Z0")}}, options());
  EXPECT_THAT(model.forward({0.2}, {{1}, {1}, {1}}), testing::Each(DoubleNear(8 * std::sin(1.4), 1e-12)));
}

Circuit noisy_circuit() {
  Circuit circuit(3);
  for (int layer = 0; layer < 2; ++layer) {
    for (int qubit = 0; qubit < 3; ++qubit)
      circuit.gate("ry", {qubit}, {circuit.parameter(numbered((3 * layer) + qubit))});
    circuit.gate("cx", {0, 1}).gate("cx", {1, 2});
  }
  return circuit;
}

TEST_P(Models, GiveProbabilitiesUnderNoiseAndFromShots) {
  const Circuit circuit = noisy_circuit();
  const ModelSignature signature = {.inputs = {"p1"}, .probabilities = {2, 0}};
  const NoiseModel noise = parse_noise_model(
      R"({"format": 1, "channels": [{"kind": "amplitude_damping", "p": 0.3, "after": ["ry"]}]})");
  FlatModel exact(circuit, signature, options(), {.noise = noise, .noise_method = NoiseMethod::density});
  RandomInputs random(2);
  const Numbers at = random.angles(exact.arguments());
  check_derivatives(exact, random, at);

  const Numbers cotangents = small_numbers(random, exact.outputs());
  FlatModel pure(circuit, signature, options());
  FlatModel sampled(circuit, signature, options(), {.shots = 40000});
  FlatModel trajectories(circuit, signature, options(), {.shots = 10000, .noise = noise});
  for (const auto& [drawn, right] : {std::pair{&sampled, &pure}, {&trajectories, &exact}}) {
    EXPECT_THAT(drawn->forward(at), Pointwise(DoubleNear(0.02), right->forward(at)));
    EXPECT_THAT(drawn->backward(at, cotangents),
                Pointwise(DoubleNear(0.02), right->backward(at, cotangents)));
    EXPECT_NE(drawn->forward(at), drawn->forward(at));
  }
  EXPECT_THAT(exact.forward(at), testing::Not(Pointwise(DoubleNear(0.05), pure.forward(at))));
}

TEST_P(Models, TakeWeightsForGroupsOfRowsOnAnyDevice) {
  const Device device = GetParam() == Backend::gpu ? Device::gpu() : Device::cpu();
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("w") + circuit.parameter("x")});
  Model model(circuit, {.inputs = {"x"}, .observables = {parse_pauli_sum("Z0")}}, 4, options());
  std::vector<float> numbers = {0, 1, 2, 3};
  const Array data = Array::wrap(numbers.data(), {4, 1}, DType::float32).to(device);
  const ModelArguments found = {Array::zeros({4, 1}, DType::float32, device),
                                Array::zeros({2, 1}, DType::float64, device)};
  model.backward({data, data.slice(0, 0, 2)}, data, found);
  Numbers sums(2);
  found.weights.copy_to_host(std::as_writable_bytes(std::span(sums)));
  EXPECT_THAT(sums, Pointwise(DoubleNear(1e-12), {-std::sin(1), (-2 * std::sin(3)) - (3 * std::sin(4))}));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "shared out",
                         [&] { model.forward({data, data.slice(0, 0, 3)}, data); }));
}

INSTANTIATE_TEST_SUITE_P(, Models, testing::Values(Backend::cpu, Backend::reference, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

TEST(Model, NamesWhatIsWrong) {
  const Circuit circuit = noisy_circuit();
  const auto refuses = [&](ErrorKind kind, const char* words, const ModelSignature& signature,
                           const EvaluationOptions& use = {}) {
    return fails_with(kind, words, [&] { return Model(circuit, signature, 1, {}, use); });
  };
  using enum ErrorKind;
  EXPECT_TRUE(refuses(invalid_input, "one of", {}));
  EXPECT_TRUE(refuses(invalid_input, "one of", {.probabilities = {0}, .gives_state = true}));
  EXPECT_TRUE(refuses(invalid_input, "qubit 3", {.probabilities = {3}}));
  EXPECT_TRUE(refuses(invalid_input, "qubit 1 twice", {.probabilities = {1, 1}}));
  EXPECT_TRUE(refuses(invalid_input, "none of the circuit's", {.inputs = {"x"}, .gives_state = true}));
  EXPECT_TRUE(refuses(invalid_input, "named twice", {.inputs = {"p0", "p0"}, .gives_state = true}));
  EXPECT_TRUE(refuses(unsupported, "no shots", {.gives_state = true}, {.shots = 10}));
  FlatModel model(circuit, {.probabilities = {0}}, {});
  EXPECT_TRUE(fails_with(invalid_input, "weights must be finite", [&] { model.forward(Numbers(6, NAN)); }));
  EXPECT_TRUE(fails_with(invalid_input, "cotangents must be finite",
                         [&] { model.backward(Numbers(6), Numbers(6, NAN)); }));
}

}  // namespace
}  // namespace ketwarp::test
