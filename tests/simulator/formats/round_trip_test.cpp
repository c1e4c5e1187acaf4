// Written circuits are read back, and give the state that the reference gives for the original.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ketwarp/convert.hpp>

#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using test::RandomInputs;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

constexpr std::array kFormats = {CircuitFormat::json, CircuitFormat::openqasm2, CircuitFormat::openqasm3};

Circuit converted(const Circuit& circuit, CircuitFormat format, const WriteOptions& options = {}) {
  return parse_circuit(write_circuit(circuit, format, options).text);
}

// On a random state, which tries every column of the circuit's matrix.
void expect_round_trips(const Circuit& circuit, const std::vector<double>& values) {
  const test::Vector entries = RandomInputs(1).state(circuit.qubits());
  const Eigen::VectorXcd start = Eigen::Map<const Eigen::VectorXcd>(entries.data(), std::ssize(entries));
  Eigen::VectorXcd expected = start;
  reference::apply(circuit, values, expected);
  for (const CircuitFormat format : kFormats) {
    const bool is_version_2 = format == CircuitFormat::openqasm2;
    const WrittenCircuit written =
        write_circuit(circuit, format, is_version_2 ? WriteOptions{.parameters = values} : WriteOptions{});
    SCOPED_TRACE(written.text.substr(0, 1500));
    const Circuit read = parse_circuit(written.text);
    EXPECT_THAT(read.warnings(), ElementsAre());
    if (!is_version_2 && written.warnings.empty()) {
      EXPECT_EQ(read.parameter_names(), circuit.parameter_names());
    }
    Eigen::VectorXcd found = start;
    reference::apply(read, is_version_2 ? std::vector<double>() : values, found);
    if (is_version_2) found *= std::polar(1.0, std::arg(found.dot(expected)));
    EXPECT_LT((found - expected).norm(), 1e-12);
  }
}

TEST(RoundTrips, EveryGateWithEveryModifier) {
  RandomInputs random(2);
  for (const GateDescription& gate : list_gates()) {
    SCOPED_TRACE(gate.name);
    const int n = gate.qubits;
    std::vector<int> qubits;
    for (int k = n; k-- > 0;) qubits.push_back(k);
    for (const Modifiers& modifiers : {Modifiers{},
                                       {.inverse = true},
                                       {.controls = {n}},
                                       {.controls = {n + 1}, .negative_controls = {n}, .inverse = true},
                                       {.power = -2},
                                       {.negative_controls = {n}, .power = 0.3}}) {
      Circuit circuit(n + 2);
      std::vector<Expression> angles;
      for (const std::string& name : gate.parameters) {
        const Expression variable = circuit.parameter("w_" + name);
        angles.push_back(modifiers.power && gate.parameters.size() > 1 ? random.angle() : 1 - variable);
      }
      const std::vector<double> values = random.angles(angles.size());
      if (modifiers.power && angles.size() == 1) angles[0] = values[0];
      expect_round_trips(circuit.gate(gate.name, qubits, angles, modifiers), values);
    }
  }
}

TEST(RoundTrips, RandomCircuits) {
  for (int seed = 0; seed < 12; ++seed) {
    RandomInputs random(seed);
    Circuit circuit = random.circuit(6, 20);
    random.add_excitation(circuit, 1);
    random.add_excitation(circuit, 2);
    expect_round_trips(circuit, seed % 3 == 0 ? random.special_angles() : random.angles());
  }
}

TEST(RoundTrips, DenseMatricesOfEverySize) {
  RandomInputs random(3);
  for (int qubits = 1; qubits <= 6; ++qubits) {
    SCOPED_TRACE(qubits);
    // Generic; with many equal singular values; and with blocks that are 0.
    Circuit cycle(qubits);
    for (int k = 0; k < qubits; ++k)
      cycle.gate(k == 0 ? "x" : "cx", k == 0 ? std::vector{0} : std::vector{k - 1, k});
    Circuit layers(qubits);
    for (int k = 0; k < 6 * qubits; ++k)
      layers.gate("u", {k % qubits}, {random.angle(), random.angle(), random.angle()}).append(cycle);
    for (const Circuit& source : {layers, Circuit(qubits).gate("h", {0}), cycle}) {
      const Eigen::Index order = 1L << qubits;
      std::vector<std::complex<double>> matrix(order * order);
      for (Eigen::Index column = 0; column < order; ++column) {
        Eigen::VectorXcd state = Eigen::VectorXcd::Unit(order, column);
        reference::apply(source, {}, state);
        for (Eigen::Index row = 0; row < order; ++row) matrix[(row * order) + column] = state[row];
      }
      std::vector<int> targets;
      for (int k = qubits; k-- > 0;) targets.push_back(k);
      expect_round_trips(Circuit(qubits).unitary(targets, matrix), {});
      if (qubits > 3) continue;
      const Modifiers modifiers = {.controls = {4}, .negative_controls = {3}, .inverse = true};
      expect_round_trips(Circuit(5).unitary(targets, matrix, modifiers), {});
    }
  }
}

TEST(RoundTrips, ManyControlsNeedNoFurtherQubit) {
  Modifiers modifiers = {.negative_controls = {1}};
  for (int qubit = 2; qubit < 11; ++qubit) {
    modifiers.controls.push_back(qubit);
    expect_round_trips(Circuit(qubit + 1).gate("h", {0}, {}, modifiers).gate("ry", {0}, {0.7}, modifiers),
                       {});
  }
}

TEST(RoundTrips, DefinitionsDialectsAndPowersOfParameters) {
  expect_round_trips(parse_circuit("OPENQASM 2.0; qreg q[2]; v q[0]; cv q[1], q[0]; u3(1, 2, 3) q;"), {});
  const Circuit circuit = parse_circuit(R"(OPENQASM 3; include "stdgates.inc";
      input float a; input float unused; input float b; qubit[2] r; qubit lone;
      gate g(w) m, n { U(w, 1 / w, -w) m; u2(w ** 2, -(w - 1)) n; inv @ u3(1, w, 2) m; gphase(w); }
      for int i in [1:2] { ctrl @ g(a * i - b / (a * a)) lone, r[i - 1], r[2 - i]; inv @ g(2 ** -b) r[0], lone; }
      pow(b) @ rx(a) r; pow(0.5) @ cp(5 * a) r[0], lone; pow(a) @ h lone; ry(mod(a, 0.3) - -sqrt(abs(b))) lone;)");
  expect_round_trips(circuit, {0.9, 0, -0.4});
  expect_round_trips(circuit, {2 * std::numbers::pi, 1, 0.5});
}

TEST(RoundTrips, NumbersKeepEveryBit) {
  for (const double angle :
       {0.1, -1e-7, 5e-324, 1e22, 3.0, std::numbers::pi / 3, std::nextafter(std::numbers::pi, 4)}) {
    const Circuit circuit = Circuit(1).gate("ry", {0}, {angle});
    for (const CircuitFormat format : kFormats) {
      EXPECT_EQ(write_circuit(converted(circuit, format), CircuitFormat::json).text,
                write_circuit(circuit, CircuitFormat::json).text);
      EXPECT_EQ(reference::simulate(converted(circuit, format)), reference::simulate(circuit));
    }
  }
}

TEST(RoundTrips, NamesStayText) {
  const std::vector<std::string> names = {"w[0]", "w_0_",  "_0",       "a; x q[0]; //", "pi",   "q",  "h",
                                          "θ",    "2 * θ", "\"\n\x1b", "sin",           "swap", "q0", "1st"};
  Circuit circuit(static_cast<int>(names.size()));
  for (const std::string& name : names) {
    const Expression value = circuit.parameter(name);
    circuit.gate("rxx", {0, 1}, {value})
        .gate("ry", {0}, {2 * value})
        .gate("rz", {1}, {value * std::numbers::pi});
  }
  int qubit = 0;
  for (const std::string& name : names) circuit.measure(qubit++, circuit.add_register(name, 2) + 1);
  expect_round_trips(circuit, RandomInputs(4).angles(names.size()));
  for (const CircuitFormat format : kFormats) {
    const Circuit read = converted(circuit, format, {.parameters = std::vector<double>(names.size())});
    EXPECT_EQ(final_measurements(read), final_measurements(circuit));
    EXPECT_THAT(read.classical_registers(), SizeIs(names.size()));
    EXPECT_THAT(read.parameter_names(), ElementsAre());
  }
  EXPECT_EQ(converted(circuit, CircuitFormat::json).parameter_names(), names);
  EXPECT_THAT(converted(circuit, CircuitFormat::openqasm3).parameter_names(),
              ElementsAre("w_0__1", "w_0_", "_0", "a__x_q_0_____", "pi_", "q", "h_1", "θ", "v_2___θ", "___",
                          "sin_", "swap_1", "q0", "v_1st"));
  EXPECT_THAT(write_circuit(circuit, CircuitFormat::openqasm3).warnings.at(0),
              HasSubstr("parameter 'w[0]' is written as 'w_0__1'"));
}

TEST(RoundTrips, ValuesForParametersAreChecked) {
  Circuit circuit(1);
  circuit.gate("rx", {0}, {1 / circuit.parameter("a")});
  const auto write = [&](const WriteOptions& options) {
    return [&, options] { return write_circuit(circuit, CircuitFormat::openqasm2, options); };
  };
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "need values: a", write({})));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "1 finite value", write({.parameters = {{1.0, 2.0}}})));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "zero", write({.parameters = std::vector{0.0}})));
}

TEST(RoundTrips, AnAngleThatDoublesInEachDefinitionIsRefused) {
  std::string text = "input float a; qubit q; gate g0(w) r { rx(w) r; }\n";
  for (int k = 1; k <= 60; ++k) text += fmt::format("gate g{}(w) r {{ g{}(w * w) r; }}\n", k, k - 1);
  const Circuit circuit = parse_circuit(text + "g60(a) q;");
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "terms",
                         [&] { return write_circuit(circuit, CircuitFormat::json); }));
}

}  // namespace
}  // namespace ketwarp
