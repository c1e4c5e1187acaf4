// What circuits mean: each test runs two spellings of one unitary, and compares them phase and all.
#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "simulator/spaces/reference/reference.hpp"

namespace ketwarp {
namespace {

double distance(const Circuit& first, const Circuit& second, const std::vector<double>& parameters) {
  Eigen::VectorXcd a(128);
  for (int k = 0; k < a.size(); ++k) a[k] = std::polar(0.1, 0.37 * k * k);
  Eigen::VectorXcd b = a;
  reference::apply(first, std::span(parameters).first(first.parameter_names().size()), a);
  reference::apply(second, std::span(parameters).first(second.parameter_names().size()), b);
  double sum = 0;
  for (int k = 0; k < a.size(); ++k) sum += std::norm(a[k] - b[k]);
  return std::sqrt(sum);
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

void expect_same_files(const Pairs& pairs, std::string_view first_lines = "") {
  for (const auto& [first, second] : pairs) {
    EXPECT_LT(distance(parse_circuit(std::string(first_lines) + first),
                       parse_circuit(std::string(first_lines) + second), {0.3}),
              1e-12)
        << first << "\nagainst\n"
        << second;
  }
}

// The parameter w is 0.3.
void expect_same(const Pairs& pairs) {
  expect_same_files(
      pairs,
      "include \"stdgates.inc\"; input float w; qubit a; qubit b; qubit[5] q;"
      "gate mix(t) m, n { h m; cx m, n; ry(t) n; gphase(0.2); }"
      "gate cycle a0, a1, a2, a3, a4, a5 { ctrl(5) @ x a0, a1, a2, a3, a4, a5; c4x a0, a1, a2, a3, a4;"
      "  c3x a0, a1, a2, a3; ccx a0, a1, a2; cx a0, a1; x a0; }");
}

TEST(Meaning, PowersTakeThePrincipalBranch) {
  expect_same({
      {"pow(1 / 2) @ x a;", "sx a;"},
      {"pow(0.5) @ inv @ z a;", "s a;"},
      {"inv @ pow(0.5) @ z a;", "sdg a;"},
      {"pow(0.5) @ pow(2) @ z a;", ""},
      {"pow(2) @ pow(0.5) @ z a;", "z a;"},
      {"pow(0.5) @ p(-pi) a;", "s a;"},
      {"pow(0.5) @ p(5) a;", "p(2.5 - pi) a;"},
      {"pow(0.5) @ rx(7) a;", "rx(3.5 - tau) a;"},
      {"pow(0.5) @ rz(tau) a;", "gphase(pi / 2);"},
      {"ctrl @ pow(0.25) @ gphase(4) a;", "p(1 - pi / 2) a;"},
      {"pow(0.5) @ negctrl @ z a, b;", "negctrl @ s a, b;"},
      {"pow(0.5) @ iswap a, b;", "xy(pi / 2) a, b;"},
      {"pow(0.5) @ swap a, b;", "eswap(pi / 2) a, b; gphase(pi / 4);"},
      {"gate g m { h m; z m; h m; } pow(0.5) @ g a;", "sx a;"},
      {"gate g m { pow(0.5) @ inv @ z m; } inv @ g a;", "sdg a;"},
      {"gate g m, n { pow(0.5) @ cz m, n; h m; h m; } ctrl @ pow(0.5) @ g q[4], b, a;",
       "ctrl(2) @ t q[4], b, a;"},
      {"for int k in [1:3] pow(1 / 3) @ mix(0.4) b, a;", "mix(0.4) b, a;"},
      {"for int k in [0:1] pow(0.5) @ cycle a, b, q[0], q[3], q[2], q[1];",
       "cycle a, b, q[0], q[3], q[2], q[1];"},
  });
}

TEST(Meaning, IntegerPowersRepeatAndStayExactWhenHuge) {
  expect_same({
      {"pow(0) @ mix(w) a, b;", ""},
      {"pow(-2) @ mix(w) a, b;", "inv @ mix(w) a, b; inv @ mix(w) a, b;"},
      {"pow(40) @ mix(w) a, b;", "pow(40) @ mix(0.3) a, b;"},
      {"pow(3) @ u3(w, 1, 2) a;", "pow(3) @ u3(0.3, 1, 2) a;"},
      {"pow(1000000000000000001) @ h a;", "h a;"},
      {"pow(-(2 ** 62) - 1) @ t a;", "tdg a;"},
      {"pow(3 * 10 ** 15 + 1) @ dcx a, b;", "dcx a, b;"},
      {"pow(2 ** 40) @ cycle a, b, q[0], q[1], q[2], q[3];", ""},
  });
}

TEST(Meaning, PowersMayDependOnParameters) {
  expect_same({
      {"pow(w) @ z a;", "p(pi * w) a;"},
      {"ctrl @ pow(w) @ mix(1) q[0], a, b;", "ctrl @ pow(0.3) @ mix(1) q[0], a, b;"},
      {"pow(w) @ rzz(w + 7) a, b;", "rzz((w + 7 - 2 * tau) * w) a, b;"},
      {"pow(0.5) @ rz(w - 0.3 + tau) a;", "gphase(pi / 2);"},
      {"gate g(t) m, n { cp(t) n, m; } pow(0.5) @ g(w) a, b;", "cp(w / 2) a, b;"},
  });
}

TEST(Meaning, ClassicalValuesFollowTheirTypes) {
  expect_same({
      {"gate g(t) m { rx(t / 2) m; } g(1) a;", "rx(0.5) a;"},
      {"const float one = 1; rx(one / 2) a;", "rx(0.5) a;"},
      {"for float v in {1, 2} rx(v / 4) a;", "rx(0.75) a;"},
      {"ry(arccos(3 / 5)) a;", "ry(arccos(0.6)) a;"},
      {"const int n = 5; x q[n / 2]; y q[(n << 1 | 1) % 4]; z q[0x4 & 0b1_10];", "x q[2]; y q[3]; z q[4];"},
      {"rx(-7 / 2 + int(2.9) + popcount(7)) a;", "rx(2) a;"},
      {"rx(2 ** 70 / 2 ** 69 + 2 ** -1) a;", "rx(2.5) a;"},
      {"const angle[2] turn = -1.5; rz(turn) a;", "rz(3 * pi / 2) a;"},
      {"float twice = 2 * w; for int w in [1:2] { const int k = w + 1; rx(twice * w) q[k]; } rx(w) a;",
       "rx(0.6) q[2]; rx(1.2) q[3]; rx(0.3) a;"},
      {"rx(−w)\u00A0a;", "rx(-0.3) a;"},
  });
}

TEST(Meaning, SlicesLoopsAndTiming) {
  expect_same({
      {"cx q[:1], q[-1:-1:3];", "cx q[0], q[4]; cx q[1], q[3];"},
      {"ch a, q[{4, 0}]; s q[:2:];", "ch a, q[4]; ch a, q[0]; s q[0]; s q[2]; s q[4];"},
      {"for i in [3:2] x a;", ""},
      {"for int i in [0:1] for uint j in [i + 1:2] cx q[i], q[j];",
       "cx q[0], q[1]; cx q[0], q[2]; cx q[1], q[2];"},
      {"gate g(t) m { for int k in [1:2] { rx(k * t) m; h m; } } inv @ g(w) a;",
       "h a; rx(-0.6) a; h a; rx(-0.3) a;"},
      {"stretch d; duration e = 2 * (5ns); box[1us] { h a; delay[d + 1dt] a, b; } barrier;", "h a;"},
      {"gate shift(t) { gphase(t); } ctrl @ shift(w) a;", "p(w) a;"},
      {"ms(1, 2) a, b;", "ms(1, 2, pi / 2) a, b;"},
  });
}

TEST(Meaning, EachDialectHasItsOwnPhases) {
  expect_same_files({
      {"qubit q; U(1, 2, 3) q;", "qreg q[1]; U(1, 2, 3) q; gphase(0.5);"},
      {"include \"stdgates.inc\"; qubit q; u3(1, 2, 3) q;", "qreg q[1]; u3(1, 2, 3) q; gphase(-2.5);"},
      {"qubit q; U(1, 2, 3) q; i q;", "qreg q[1]; U(1, 2, 3) q;"},
      {"gate i a { } qubit q; U(1, 2, 3) q; i q;", "qubit q; U(1, 2, 3) q;"},
      {"#pragma braket verbatim\nbox{ U(1, 2, 3) $0; }", "qreg q[1]; U(1, 2, 3) q;"},
      {"// not a qreg\nqubit q; rx(3 / 2) q;", "qreg q[1]; rx(2^3^0 / 4 + 1 / 2) q;"},
      {"OPENQASM 2.0; include \"hqslib1.inc\"; qreg q[2]; U1q(1, 2) q[0]; ZZ() q[0], q[1];",
       "qreg q[2]; u(1, 2 - pi / 2, pi / 2 - 2) q[0]; rzz(pi / 2) q[0], q[1];"},
      {"include \"qelib1.inc\"; gate sx a { y a; } qreg q[1]; sx q;", "qreg q[1]; y q;"},
      {"opaque delay(t) a; gate inv a { y a; } qreg bit[1]; delay(5.0) bit[0]; inv bit;", "qreg q[1]; y q;"},
  });
}

TEST(Meaning, JsonFormatOneSaysWhatTheBuilderSays) {
  Circuit built(3);
  const Expression theta = built.parameter("theta");
  const Expression phi = built.parameter("φ");
  built.gate("h", {0})
      .gate("ry", {1}, {(theta / 2) + 0.25})
      .gate("u", {2}, {0.3, -pow(phi, 2), built.parameter("w[0]")})
      .gate("cx", {0, 1})
      .gate("p", {2}, {-std::numbers::pi / 8}, {.controls = {0}, .negative_controls = {1}})
      .gate("crx", {1, 2}, {-2 * std::acos(0.6)})
      .pauli_rotation("YZX", {0, 1, 2}, sin(theta) * std::numbers::pi)
      .global_phase(0.25);
  const Circuit read = read_circuit("tests/fixtures/circuit_format_1.json");
  EXPECT_EQ(read.parameter_names(), built.parameter_names());
  EXPECT_EQ(final_measurements(read), std::vector<Measurement>({{2, 0}, {0, 2}}));
  const std::vector<double> point = {0.4, 1.1, -2};
  const Eigen::VectorXcd got = reference::simulate(read, point);
  const Eigen::VectorXcd wanted = reference::simulate(built, point);
  for (int k = 0; k < 8; ++k) EXPECT_LT(std::abs(got[k] - wanted[k]), 1e-14);
}

TEST(Meaning, AppendMovesQubitsAndMatchesParametersByName) {
  Circuit circuit = parse_circuit("input float x; input float y; qubit[4] q; gate g a { rx(x) a; } g q[1];");
  circuit.append(parse_circuit("input float y; qubit[2] r; gate g a, b { cry(y) a, b; } g r[0], r[1]; for i "
                               "in [0:1] rz(i * y) r[i];"),
                 {3, 0});
  circuit.append(circuit);
  const Circuit expected = parse_circuit(
      "input float x; input float y; qubit[4] q; for i in [0:1] { rx(x) q[1]; cry(y) q[3], q[0]; rz(y) q[0]; "
      "}");
  EXPECT_LT(distance(circuit, expected, {0.4, 1.3}), 1e-14);
}

TEST(Meaning, AnInverseUndoesEveryKindOfStatement) {
  Circuit circuit = parse_circuit(
      "input float w; qubit[5] q; gate g(t) a, b { u2(t, 1) a; iswap a, b; } g(w) q[0], q[1:4];"
      "for int i in [0:3] { pow(0.5) @ cz q[i], q[i + 1]; U(i, w, 2) q[i]; }");
  circuit.pauli_rotation("XY", {0, 3}, 0.3).unitary({1}, {0.6, 0.8, -0.8, 0.6}, {.controls = {2}});
  for (const GateDescription& gate : list_gates()) {
    std::vector<Expression> angles = {0.3, circuit.parameter("w"), 2.5, -1};
    std::vector<int> qubits = {2, 0, 1, 3, 4};
    angles.resize(gate.parameters.size());
    qubits.resize(gate.qubits);
    circuit.gate(gate.name, qubits, angles);
  }
  EXPECT_GT(distance(circuit, Circuit(5), {0.9}), 0.5);
  EXPECT_LT(distance(circuit.inverse().inverse(), circuit, {0.9}), 1e-13);
  EXPECT_LT(distance(circuit.append(circuit.inverse()), Circuit(5), {0.9}), 1e-13);
}

}  // namespace
}  // namespace ketwarp
