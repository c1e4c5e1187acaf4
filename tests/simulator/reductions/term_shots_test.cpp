// Shots without channels, of a circuit whose state fits no memory.
#include <array>
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/model.hpp>
#include <ketwarp/objective.hpp>

#include "simulator/shots/running_mean.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

constexpr Backend kHost = Backend::cpu;
constexpr double kTilt = 0.4;

// Each qubit is turned by twice the parameter, and its Z is then left alone.
Circuit tilted_chain(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("ry", {qubit}, {2 * circuit.parameter("t")});
  for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("cz", {qubit - 1, qubit});
  return circuit;
}

Array table_of(std::span<double> numbers, std::initializer_list<std::int64_t> shape) {
  return Array::wrap(numbers.data(), shape, DType::float64);
}

// The first two cones are equal, the third term is a product of two, and the last lies on an idle qubit.
TEST(TermShots, ScatterAsEachTermsOwnShotsWould) {
  constexpr double kShots = 100;
  constexpr int kCalls = 4000;
  Circuit circuit(101);
  circuit.append(tilted_chain(100));
  Objective measured(circuit, parse_pauli_sum("7 + Z10 - 2 Z50 + Z20 Z80 + X100"), {.backend = kHost},
                     {.gradient = false, .shots = 100, .seed = 1});
  const double z = std::cos(2 * kTilt);
  const double error = std::sqrt(((5 * (1 - (z * z))) + (1 - std::pow(z, 4)) + 1) / kShots);
  detail::RunningMean values;
  detail::RunningMean errors;
  for (int call = 0; call < kCalls; ++call) {
    const Estimate found = measured.estimate(std::array{kTilt});
    values.add(found.value);
    errors.add(found.standard_error);
  }
  EXPECT_NEAR(values.estimate().value, 7 - z + (z * z), 5 * error / std::sqrt(kCalls));
  EXPECT_NEAR(values.estimate().standard_error * std::sqrt(kCalls), error, 0.05 * error);
  EXPECT_NEAR(errors.estimate().value, error, 0.01 * error);
}

TEST(TermShots, RepeatWithTheSeedAndGiveGradients) {
  Objective measured(tilted_chain(100), parse_pauli_sum("Z10 + Z20 Z80"), {.backend = kHost},
                     {.shots = 1'000'000'000, .seed = 1});
  std::array<double, 1> slope{};
  const double value = measured.value_and_gradient(std::array{kTilt}, slope);
  const double expected = -2 * std::sin(2 * kTilt) * (1 + (2 * std::cos(2 * kTilt)));
  EXPECT_NEAR(slope[0], expected, 0.005);
  EXPECT_GT(std::abs(slope[0] - expected), 1e-9);
  EXPECT_NE(measured.value(std::array{kTilt}), value);
  measured.reseed(1);
  EXPECT_EQ(measured.value(std::array{kTilt}), value);
}

TEST(TermShots, AreMisreadAsThoseOfAWholeState) {
  const EvaluationOptions use = {
      .shots = 2'000'000, .seed = 1, .noise = {.readout = {{0.1, 0.25}, {0.3, 0.3, {2}}, {0, 0.5, {3}}}}};
  for (const char* term : {"Z1", "Z0 X1 Z2", "Y2 Z3 X4", "Z1 Z3"}) {
    const auto estimate = [&](int qubits) {
      return Objective(tilted_chain(qubits), parse_pauli_sum(term), {.backend = kHost}, use)
          .estimate(std::array{kTilt});
    };
    const Estimate whole = estimate(6);
    const Estimate wide = estimate(100);
    EXPECT_NEAR(wide.value, whole.value, 7 * whole.standard_error) << term;
    EXPECT_NEAR(wide.standard_error, whole.standard_error, 0.01 * whole.standard_error) << term;
  }
}

TEST(TermShots, NameTheTermThatIsTooWide) {
  Circuit circuit = tilted_chain(100);
  for (int qubit = 1; qubit < 100; ++qubit) circuit.gate("ch", {qubit - 1, qubit});
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "the light cone of Z70 has", [&] {
    return Objective(circuit, parse_pauli_sum("Z0 + Z70"), {.backend = kHost}, {.shots = 10});
  }));
}

TEST(TermShots, ServeAModelsValuesAndProbabilities) {
  const Circuit circuit = tilted_chain(100);
  for (const ModelSignature& signature :
       {ModelSignature{.observables = {parse_pauli_sum("Z5"), parse_pauli_sum("X70 Z71")}},
        ModelSignature{.probabilities = {70}}}) {
    // Values, their derivatives along a direction, and a gradient.
    const auto results = [&](std::uint64_t shots) {
      std::array point = {kTilt};
      std::array cotangents = {1.0, -0.5};
      std::array<double, 5> found{};
      const ModelArguments at = {.weights = table_of(point, {1})};
      Model model(circuit, signature, 1, {.backend = kHost}, {.shots = shots, .seed = 1});
      model.forward(at, table_of(found, {1, 2}));
      model.forward(at, table_of(std::span(found).subspan(2), {1, 2}), std::vector{at});
      model.backward(at, table_of(cotangents, {1, 2}), {.weights = table_of(std::span(found).last(1), {1})});
      return found;
    };
    const std::array exact = results(0);
    const std::array sampled = results(100'000);
    EXPECT_THAT(sampled, testing::Pointwise(testing::DoubleNear(0.2), exact));
    EXPECT_NEAR(sampled[0], exact[0], 0.012);
    EXPECT_THAT(sampled, testing::Not(testing::Pointwise(testing::DoubleNear(1e-9), exact)));
  }
}

}  // namespace
}  // namespace ketwarp::test
