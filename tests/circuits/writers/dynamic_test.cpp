// Dynamic circuits keep their exact distribution through every format that can express them.
#include <cmath>

#include <gmock/gmock.h>

#include <ketwarp/convert.hpp>

#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;

// The words with which a format refuses, or none if it takes the statements.
struct Refusals {
  std::string_view qasm2 = {};
  std::string_view json = {};
};

void expect_conversions(const Circuit& circuit, const Refusals& refusals) {
  const test::Outcomes wanted = test::outcomes_of(circuit);
  for (const auto& [to, words] : {std::pair{CircuitFormat::openqasm2, refusals.qasm2},
                                  {CircuitFormat::json, refusals.json},
                                  {CircuitFormat::openqasm3, ""}}) {
    const auto write = [&, format = to] { return write_circuit(circuit, format).text; };
    if (words.empty()) {
      SCOPED_TRACE(write());
      test::expect_outcomes(write(), wanted);
    } else {
      EXPECT_TRUE(fails_with(ErrorKind::unsupported, words, write));
    }
  }
  EXPECT_THAT(draw_circuit(circuit), ::testing::HasSubstr("[M -> "));
}

// They start on line 3.
void expect_conversions(const std::string& statements, const Refusals& refusals = {}) {
  SCOPED_TRACE(statements);
  expect_conversions(
      parse_circuit("include \"stdgates.inc\"; qubit[2] a; qubit b; bit[2] c; bit flag; bit[2] out;\n"
                    "ry(1.1) a[0]; ry(1.7) a[1]; ry(2.0) b; c = measure a;\n" +
                        statements + "\nout = measure a; flag = measure b;",
                    "f"),
      refusals);
}

TEST(DynamicConversions, ChoicesOnOneRegisterFitEveryFormat) {
  expect_conversions("if (c == 2) { x b; reset a; h a; ctrl(2) @ ry(0.9) a[0], b, a[1]; }");
  expect_conversions("if (c[0] && !c[1]) x b; else { if (c > 1) h a; else rx(0.8) a[0]; }");
  expect_conversions("if (c[1] == 0) x b; if (((c & 1) ^ 1) != 1 || c[0:1] == \"10\") h a; if (c == 7) x b;");
  expect_conversions("if (c == 1) { h a; c[0] = measure a[0]; }");
  expect_conversions(
      "int n; for int i in [0:1] { n = c; switch (n) { case 0, 3 { x a[i]; } case 1 {} default { h b; } } }");
  expect_conversions("int n; if (c != 1) { n = c; if (n == 2) x b; }");
  expect_conversions("def turn(qubit r, float w) { ry(w) r; } let r = a ++ b; if (c != 0) turn(r[-1], 0.7);");
  expect_conversions("int[2] n = c; if (n == 3) x b; if (n == -1) h a;");
  expect_conversions("const bit[2] k = \"10\"; if (k[c[0]]) x b; uint[2] n = 3; n += 2; rx(n) a[n];");
}

TEST(DynamicConversions, ARootOfAGateOnNoQubitFitsEveryFormat) {
  expect_conversions("gate g { gphase(1); gphase(0.5); } pow(0.5) @ g; ctrl @ pow(0.5) @ g b; h b;");
}

TEST(DynamicConversions, LoopsAndNoiseFitJson) {
  expect_conversions("flag = measure b; if (flag == 1 || c == 1) x a;", {"anything but one register"});
  expect_conversions("if (c == 1) { h a; c[0] = measure a[0]; x b; }", {"goes on after measuring"});
  expect_conversions("while (c[0]) { h a[0]; rx(0.3) b; c[0] = measure a[0]; }",
                     {"f:3:1: OpenQASM 2 cannot express 'while'"});
  expect_conversions("for int i in [1:3] { if (c[1]) break; ry(i) a; c = measure a; }", {"'break'"});
  expect_conversions("for int i in {2, 1} { if (c == i) continue; rx(i) b; }", {"'continue'"});
  expect_conversions("measure b; h b; if (c == 3) end;", {"keeps no result"});
  expect_conversions(
      "#pragma braket noise kraus([[0.6, 0, 0, 0], [0, 0.6, 0, 0], [0, 0, 0.6, 0], [0, 0, 0, 0.6]], "
      "[[0, 0.8im, 0, 0], [0.8, 0, 0, 0], [0, 0, 0, -0.8im], [0, 0, -0.8, 0]]) a[0], b",
      {"noise"});
}

TEST(DynamicConversions, EverythingFitsOpenQasm3) {
  const auto expect_program = [](const std::string& statements, std::string_view construct) {
    expect_conversions(statements, {construct, construct});
  };
  expect_program("c ^= \"01\"; rx(int[3](c) / 2 + 0.3) b; c = rotl(c, 1);", "an assignment to a register");
  expect_program(
      "gate g(w) r { U(w / 2, 1, 2) r; } pow(1 / 2) @ g(uint(c)) b; ctrl @ inv @ r(1, 2) a[int(c[0])], b;",
      "an angle");
  expect_program("uint n = 0; while (c[0] && n < 2) { n += 1; h a; c = measure a; } ry(n) b;", "variable");
  expect_program("for int i in [0:1000000000] { if (!c[0]) break; h a[0]; c[0] = measure a[0]; }", "turns");
  expect_program("int n = 1; if (c == 2) n = 2; rx(n) b;", "an angle");
  expect_program("uint[2] old = c; h a; c = measure a; if (old == c) x b;", "a condition on a variable");
  expect_program(
      "for float w in {0.5, 1.5} { for bit k in c { if (k) rx(w) b; } } for int i in [0:c] h a[0];",
      "a 'for'");
  expect_program(
      "def m(qubit[2] r, int k) -> bit { h r[k]; return measure r[k]; } array[float, 2] w = {0.5, 2};"
      "if (m(a, 1) || m(a, 0)) rx(w[1]) b; angle[4] t = pi / 2; t <<= int(c[0]); let r = b ++ a[{1}]; ry(t) "
      "r[0:1];"
      "switch (int(c)) { case 1 { x b; } default { } }\n#pragma braket unitary([[0, 1im], [1, 0]]) b",
      "a measurement into a variable");
}

TEST(DynamicConversions, AliasesOutliveTheResultsOfEarlierCalls) {
  const std::string start = "def m(qubit r) -> bit { return measure r; } rx(int(c) / 2.0) b; c[0] = m(b);";
  const auto expect_program = [&](const std::string& statements) {
    expect_conversions(start + statements, {"an angle", "an angle"});
  };
  expect_program("let r = a[0:1]; def g() { h r; } g(); c[1] = m(r[0]); let s = r[1]; def f() { x s; } f();");
  expect_program("let d = c[0:1]; def g(qubit r) { if (d == 1) h r; } g(b);");
  expect_program("def g(qubit r) { h r; } let s = a[int(m(b))]; g(s); let t = s ++ b; h t;");
}

TEST(DynamicConversions, RefusesASubroutineThatCouldNotSeeItsAlias) {
  const std::string start =
      "include \"stdgates.inc\"; qubit[2] q; bit[2] c; def m(qubit r) -> bit { return measure r; } h q;";
  for (const std::string use : {"let r = q[int(m(q[0]))]; def g() { h r; } g();",
                                "let d = c[int(m(q[0]))]; def g(qubit r) { if (d) h r; } g(q[1]);"}) {
    const Circuit circuit = parse_circuit(start + use + "c = measure q;");
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, "outer alias",
                           [&] { return write_circuit(circuit, CircuitFormat::openqasm3); }));
  }
}

TEST(DynamicConversions, StaticProgramsAreWorkedOut) {
  expect_conversions(parse_circuit("qubit[2] q; bit[2] c; array[int, 2] k = {1, 0}; int n = 0; reset q;"
                                   "while (n < 3) { rx(n + 1) q[k[n % 2]]; n += 1; } c = measure q;"),
                     {});
}

TEST(DynamicConversions, BuiltConditionsOnRegistersWithAnyName) {
  Circuit circuit(2);
  circuit.add_register("my bits", 1);
  circuit.add_register("if", 2);
  circuit.gate("h", {0}).gate("h", {1}).measure(0, 0).measure(1, 2);
  circuit.append_if({2, 0}, 1, Circuit(1).gate("ry", {0}, {1.0})).measure(0, 1);
  expect_conversions(circuit, {"anything but one register"});
}

TEST(DynamicConversions, FaultsInJsonBlocksHaveAPlace) {
  const auto expect_fault = [](const std::string& operation, std::string_view words) {
    test::expect_fault(
        ErrorKind::invalid_input,
        R"({"format": 1, "qubits": 1, "registers": [{"name": "c", "size": 1}], "operations": [)"
        "\n" +
            operation + "]}",
        words);
  };
  expect_fault(R"({"gate": "if", "condition": "c == d", "then": []})", "f:2:35: unknown name 'd'");
  expect_fault(R"({"gate": "if", "condition": "c", "then": [{"gate": "break"}]})",
               "must be inside a 'while'");
  expect_fault(R"({"gate": "channel", "qubits": [0], "kraus": [[[1, 0], [0, 0.5]]]})", "trace");
}

TEST(DynamicConversions, TheFixtureKeepsItsMeaning) {
  const Circuit circuit = read_circuit("tests/fixtures/circuit_format_1_dynamic.json");
  const double moved = std::pow(std::sin(0.6), 2);
  const test::Outcomes wanted = {
      {"1010 11", moved}, {"1001 10", (1 - moved) * 0.36}, {"1000 10", (1 - moved) * 0.64}};
  // The test's simulator takes only matrices, and OpenQASM 3 turns the excitation into those.
  for (const Circuit& source : {circuit, parse_circuit(write_circuit(circuit, CircuitFormat::json).text)})
    test::expect_outcomes(write_circuit(source, CircuitFormat::openqasm3).text, wanted, {0.6});
}

}  // namespace
}  // namespace ketwarp
