#include <cmath>
#include <map>

#include <gmock/gmock.h>

#include "circuits/formats/json/json_document.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using detail::JsonValue;
using test::fails_with;

TEST(Reference, QubitZeroIsTheLowestBit) {
  Circuit circuit(3);
  // The matrix adds 1 to its index, in which qubit 2 is the low bit and qubit 1 the high one.
  circuit.gate("x", {0}).gate("cx", {0, 2}).unitary({2, 1}, {0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
  const Eigen::VectorXcd state = reference::simulate(circuit);
  EXPECT_EQ(state[0b011], 1.0);
  EXPECT_EQ(reference::expectation(state, parse_pauli_sum("Z0 + 2 Z1 + 4 Z2 + 0.5")), 1.5);
}

TEST(Reference, GradientsOfEveryGateMatchFiniteDifferences) {
  const PauliSum observable = parse_pauli_sum("0.7 X0 Y1 - Z2 X3 + 0.4 Y0 Z1 X2 Y4 + X4 + 0.3 Y3 + 2");
  for (const GateDescription& gate : list_gates()) {
    Circuit circuit(5);
    const Expression a = circuit.parameter("a");
    const Expression b = circuit.parameter("b");
    circuit.parameter("unused");
    std::vector<Expression> angles = {a, a * b, -b / 3, sin(a) + 1};
    std::vector<int> qubits = {2, 0, 1, 3, 4};
    angles.resize(gate.parameters.size());
    qubits.resize(gate.qubits);
    for (int qubit = 0; qubit < 5; ++qubit) circuit.gate("u", {qubit}, {0.5 + qubit, 0.3 * qubit, 1});
    circuit.gate(gate.name, qubits, angles)
        .pauli_rotation("YXZ", {0, 4, 2}, a - b, {.controls = {1}, .inverse = true});
    if (gate.qubits < 4)
      circuit.gate(gate.name, qubits, angles, {.controls = {4}, .negative_controls = {3}, .inverse = true});
    circuit.gate("h", {1}, {}, {.power = b}).gate("rx", {3}, {4 + a}, {.power = b});

    const std::vector<double> point = {0.8, -1.3, 2};
    const auto value_at = [&](std::size_t k, double shift) {
      std::vector<double> shifted = point;
      shifted[k] += shift;
      return reference::expectation(reference::simulate(circuit, shifted), observable);
    };
    std::vector<double> gradient(3, 99);
    EXPECT_NEAR(reference::value_and_gradient(circuit, observable, point, gradient), value_at(0, 0), 1e-13);
    for (std::size_t k = 0; k < 3; ++k) {
      EXPECT_NEAR(gradient[k], (value_at(k, 1e-5) - value_at(k, -1e-5)) / 2e-5, 1e-8)
          << gate.name << " by " << k;
    }
  }
}

TEST(Reference, WrongInputLeavesTheStateAsItWas) {
  const Circuit circuit = parse_circuit("input float t; qubit[2] q; reset q[1]; h q[0]; rx(1 / t) q[0];");
  const std::vector<double> one = {1};
  Eigen::VectorXcd state = reference::simulate(Circuit(2).gate("x", {1}));
  Eigen::VectorXcd small = reference::simulate(Circuit(1));
  Eigen::VectorXcd odd(5);
  constexpr ErrorKind kInvalid = ErrorKind::invalid_input;
  EXPECT_TRUE(fails_with(kInvalid, "zero", [&] { reference::apply(circuit, std::vector{0.0}, state); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "reset", [&] { reference::apply(circuit, one, state); }));
  EXPECT_EQ(state[2], 1.0);
  EXPECT_TRUE(fails_with(kInvalid, "has 1 qubit", [&] { reference::apply(circuit, one, small); }));
  EXPECT_TRUE(fails_with(kInvalid, "not 5", [&] { reference::apply(circuit, one, odd); }));
  EXPECT_TRUE(
      fails_with(kInvalid, "qubit 2", [&] { return reference::expectation(state, parse_pauli_sum("Z2")); }));
  EXPECT_TRUE(
      fails_with(kInvalid, "gradient", [&] { return reference::value_and_gradient(circuit, {}, one, {}); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::out_of_memory, "100 qubits", [] { return reference::simulate(Circuit(100)); }));
}

std::vector<std::vector<JsonValue>> rows_of(const JsonValue& object, std::string_view key) {
  std::vector<std::vector<JsonValue>> rows;
  if (const auto list = object.find(key, "a case")) {
    for (const JsonValue& row : list->items(key)) rows.push_back(row.items(key));
  }
  return rows;
}

std::vector<double> by_parameter(const Circuit& circuit, const JsonValue& object, std::string_view key) {
  std::map<std::string, double> values;
  for (const auto& row : rows_of(object, key)) values.emplace(row[0].string(key), row[1].number(key));
  return bind_parameters(circuit, values);
}

void expect_results(const Circuit& circuit, const JsonValue& expected) {
  const std::vector<double> parameters = by_parameter(circuit, expected, "parameters");
  const Eigen::VectorXcd state = reference::simulate(circuit, parameters);
  for (const auto& row : rows_of(expected, "expectations")) {
    EXPECT_NEAR(reference::expectation(state, parse_pauli_sum(row[0].string("string"))),
                row[1].number("value"), 1e-12);
  }
  for (const auto& row : rows_of(expected, "amplitudes")) {
    EXPECT_LT(std::abs(state[row[0].integer("index")] -
                       std::complex(row[1].number("real"), row[2].number("imaginary"))),
              1e-12);
  }
  if (const auto wanted = expected.find("gradient", "a case")) {
    const PauliSum observable = parse_pauli_sum(wanted->at("observable", "gradient").string("observable"));
    std::vector<double> gradient(parameters.size());
    EXPECT_NEAR(reference::value_and_gradient(circuit, observable, parameters, gradient),
                wanted->at("value", "gradient").number("value"), 1e-12);
    EXPECT_THAT(gradient, testing::Pointwise(testing::DoubleNear(1e-12),
                                             by_parameter(circuit, *wanted, "derivatives")));
  }
}

TEST(Reference, AvoidsKnownPitfalls) {
  const std::string folder = "tests/fixtures/pitfalls/";
  detail::SourceSet sources;
  const detail::JsonDocument cases(sources,
                                   sources.add("expected.json", detail::read_file(folder + "expected.json")));
  for (const JsonValue& expected : cases.root().items("cases")) {
    const std::string path = folder + std::string(expected.at("file", "a case").string("file"));
    SCOPED_TRACE(path + ": " + std::string(expected.at("why", "a case").string("why")));
    if (const auto error = expected.find("error", "a case")) {
      const std::string line = ":" + std::to_string(error->at("line", "error").integer("line")) + ":";
      const std::string mention(error->at("mentions", "error").string("mentions"));
      EXPECT_THAT(
          [&] { return read_circuit(path); },
          testing::ThrowsMessage<InputError>(testing::ContainsRegex(path + line + "[^\n]*" + mention)));
    } else {
      expect_results(read_circuit(path), expected);
    }
  }
}

}  // namespace
}  // namespace ketwarp
