// Which variables the counts show, and the forms of OpenQASM 3 that select or bring in values.
#include <cmath>

#include <gmock/gmock.h>

#include <ketwarp/convert.hpp>

#include "circuits/model/snapshot.hpp"
#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::expect_fault;
using test::Outcomes;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Also once it has been written out, and once it has been through a snapshot.
void expect_counts(const std::string& program, const Outcomes& wanted,
                   const std::vector<double>& values = {}) {
  SCOPED_TRACE(program);
  const Circuit circuit = parse_circuit(program);
  test::expect_outcomes(circuit, wanted, values);
  test::expect_outcomes(detail::circuit_of_snapshot(detail::snapshot_of(circuit)), wanted, values);
  const std::string written = write_circuit(circuit, CircuitFormat::openqasm3).text;
  SCOPED_TRACE(written);
  test::expect_outcomes(written, wanted, values);
}

std::vector<std::string> warnings_of(const std::string& program) { return parse_circuit(program).warnings(); }

TEST(Results, AreTheVariablesThatHoldOutcomesIfNoRegisterDoes) {
  expect_counts("qubit q; uint[3] n; n[0] = measure q; x q; n[1] = measure q; measure q -> n[2];",
                {{"110", 1}});
  expect_counts("qubit[2] q; int k = 1; x q[k]; bool a = measure q[0]; int[2] b = measure q;", {{"10 0", 1}});
  expect_counts("qubit[2] q; x q[0]; array[bit, 2, 2] a; a[1, 0] = measure q[0]; a[0, 0] = measure q[1];",
                {{"0100", 1}});
  expect_counts("qubit q; angle[2] t; x q; t[0] = measure q; t <<= 1;", {{"10", 1}});
  expect_counts("qubit q; def m(qubit r) -> bit { return measure r; } h q; bool b = m(q); reset q;",
                {{"0", 0.5}, {"1", 0.5}});
  expect_counts("qubit q; uint[2] heads; for int i in [1:2] { h q; bit m = measure q; if (m) heads += 1; }",
                {{"00", 0.25}, {"01", 0.5}, {"10", 0.25}});
  expect_counts("qubit q; uint[2] n; for int i in [1:2] { h q; bit m = measure q; if (m) break; n += 1; }",
                {{"00", 0.5}, {"01", 0.25}, {"10", 0.25}});
  expect_counts("qubit q; bit[2] unused; x q; bool b = measure q;", {{"1 00", 1}});
}

TEST(Results, NeverIncludeTheValueOfACall) {
  expect_counts("qubit q; bit c = 1; def m(qubit r) -> bool { return measure r; } h q; if (m(q)) x q;",
                {{"1", 1}});
}

TEST(Results, IncludeOutputsInOrderOfDeclaration) {
  expect_counts(
      "qubit q; output uint[2] a; bit[3] c; output int[4] d; x q; c[2] = measure q; a = c[2]; d = -a;",
      {{"1111 100 01", 1}});
}

TEST(Results, AreKeptWhereverAShotEnds) {
  expect_counts(
      "qubit q; def stop() { end; } h q; bool a = measure q; if (a) stop(); x q; bool b = measure q;",
      {{"0 1", 0.5}, {"1 0", 0.5}});
}

TEST(Results, LeaveAFinalMeasurementFinal) {
  const Circuit circuit =
      parse_circuit("qubit[2] q; h q; uint[2] n; n[0] = measure q[1]; n[1] = measure q[0];");
  EXPECT_THAT(final_measurements(circuit), ElementsAre(Measurement{1, 0}, Measurement{0, 1}));
  EXPECT_THAT(circuit.warnings(), IsEmpty());
}

TEST(Results, AnOutcomeThatIsLeftOutIsNamed) {
  const std::string copied = "qubit q; bit c; x q; c = measure q; int dummy; dummy = c;";
  expect_counts(copied, {{"1", 1}});
  EXPECT_THAT(warnings_of(copied), IsEmpty());
  EXPECT_THAT(warnings_of("qubit q; bit c; bool b = measure q; c = b;"), IsEmpty());
  EXPECT_THAT(warnings_of("qubit q; bool b = measure q; bit c = measure q;"),
              ElementsAre(HasSubstr("'b' is not reported")));
  EXPECT_THAT(warnings_of("qubit q; output float f;"), ElementsAre(HasSubstr("'f' is not reported")));
  EXPECT_THAT(warnings_of("qubit q; { bit m = measure q; }"), ElementsAre(HasSubstr("not reported")));
}

TEST(Slices, MayStepOverAnEndThatIsOutOfRange) {
  const std::string start = "qubit[5] q; bit[5] c; ";
  expect_counts(start + "x q[0:2:5]; c = measure q;", {{"10101", 1}});
  expect_counts(start + "x q[3:-3:-7]; c = measure q;", {{"01001", 1}});
  expect_counts(start + "x q; let r = q[1:3:6]; c[0:4:7] = measure r;", {{"10001", 1}});
  expect_counts(start + "c[1:2:4] = 3; c[0:2:5] = c[2:-1:0]; c[4] = measure q[0];", {{"01110", 1}});
  expect_fault(ErrorKind::invalid_input, start + "x q[0:5];", "q[5] is out of range");
  expect_fault(ErrorKind::invalid_input, start + "x q[0:2:6];", "q[6] is out of range");
  expect_fault(ErrorKind::invalid_input, start + "c[4:-1:-6] = 0;", "out of range");
}

TEST(Loops, GoOverAliasesSlicesAndRows) {
  const std::string start = R"(qubit q; bit[4] out; bit[4] c; x q; c[1] = measure q; c[2] = 1; int n; )";
  const auto expect_number = [&](const std::string& head, const std::string& bits) {
    expect_counts(start + head + " n = 2 * n + b; out = n;", {{"0110 " + bits, 1}});
  };
  expect_number("let r = c[1:3]; for bit b in r", "0110");
  expect_number("let r = c[{3, 2}] ++ c[0:1]; for bit b in r", "0101");
  expect_number("for bit b in c[0:c[2] + 1]", "0011");
  expect_number(R"(for bit b in "0011")", "1100");
  expect_number("array[int, 2, 3] a = {{0, 0, 0}, {1, 2, 3}}; for int b in a[1]", "1011");
  expect_fault(ErrorKind::unsupported, start + "for int b in n x q;", "an array or over bits");
}

TEST(Inputs, EachElementOfAnArrayIsAParameter) {
  const std::string program =
      "input float a; input array[angle[8], 2, 2] w; qubit q; bit c;"
      "for int i in [0:sizeof(w) - 1] ry(w[i, 1 - i]) q; for float v in w[0] ry(a * v) q; c = measure q;";
  const Circuit circuit = parse_circuit(program);
  EXPECT_THAT(circuit.parameter_names(), ElementsAre("a", "w[0][0]", "w[0][1]", "w[1][0]", "w[1][1]"));
  EXPECT_FALSE(is_dynamic(circuit));
  const double one = std::pow(std::sin((0.2 - 0.3 + (2 * (0.1 + 0.2))) / 2), 2);
  expect_counts(program, {{"0", 1 - one}, {"1", one}}, {2, 0.1, 0.2, -0.3, 0.4});
  expect_counts("input array[int, 2] k; qubit[3] q; for int i in k x q[i]; bit[3] c = measure q;",
                {{"101", 1}}, {2, 0});
}

TEST(Inputs, ADurationNeedsNoValueAndTakesAny) {
  const Circuit circuit = parse_circuit(
      "input duration d; input float a; input array[duration, 2] e; qubit q; delay[2 * d + e[0]] q; rx(a) "
      "q;");
  EXPECT_THAT(bind_parameters(circuit, {{"a", 1}}), ElementsAre(1));
  EXPECT_THAT(bind_parameters(Circuit(1).append(circuit), {{"a", 1}, {"d", 160}, {"e[1]", 3}}),
              ElementsAre(1));
  EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "unknown parameter",
                               [&] { return bind_parameters(circuit, {{"a", 1}, {"f", 1}}); }));
}

TEST(Division, OfDeclaredIntegersTruncatesEverywhere) {
  // The first measurement makes the program one that is written with its expressions.
  const std::string start = "qubit q; bit c = measure q; rx(c) q; const int k = 3; int n = 3; ";
  for (const std::string gate :
       {"pow(n / 2) @ x", "pow(k / 2) @ x", "pow(int(3) / 2) @ x", "pow(4 / n) @ x", "rx(pi * pow(n / 2, 2))",
        "rx(pi * sqrt(k / 2))", "for int i in {3} pow(i / 2) @ x"}) {
    expect_counts(start + gate + " q; c = measure q;", {{"1", 1}});
    EXPECT_THAT(warnings_of("qubit q; const int k = 3; int n = 3; " + gate + " q;"),
                ElementsAre(HasSubstr("remainder")));
  }
  for (const std::string gate :
       {"pow(3 / 2) @ x", "pow(n * (1 / 2)) @ x", "pow(n / 2.0) @ x", "pow(1 / 2 ** 1) @ x"})
    expect_counts(start + gate + " q; c = measure q;", {{"0", 0.5}, {"1", 0.5}});
}

}  // namespace
}  // namespace ketwarp
