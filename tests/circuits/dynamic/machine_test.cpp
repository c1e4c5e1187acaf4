// Measurements, control flow and subroutines, and what is static in spite of them.
#include "circuits/expansion/dynamic/machine.hpp"

#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "circuits/formats/qasm/conditions.hpp"
#include "circuits/model/builder.hpp"
#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::detail {
namespace {

using test::expect_fault;
using test::expect_outcomes;
using test::fails_with;
using test::kInvalid;
using test::kUnsupported;
using ::testing::ElementsAre;

Circuit pitfall(std::string_view name) {
  return read_circuit(fmt::format("tests/fixtures/pitfalls/{}.qasm", name));
}

class Transcript final : public MachineSink {
 public:
  void gate(const Operation& /*operation*/) override {}
  void after_call(const FinishedCall& call) override {
    lines.push_back(
        fmt::format("{}{} {}", call.controlled ? "ctrl " : "", call.name, fmt::join(call.qubits, ",")));
  }
  void channel(const ChannelCall& /*channel*/) override { lines.emplace_back("channel"); }
  void measure(int qubit, MeasurementId id) override { lines.push_back(fmt::format("m{} {}", id, qubit)); }
  void reset(int qubit) override { lines.push_back(fmt::format("reset {}", qubit)); }

  std::vector<std::string> lines;
};

TEST(Machine, GivesTheRightValuesForThePitfalls) {
  const std::string zeros(65, '0');
  expect_outcomes(pitfall("condition-on-70-bit-register"),
                  {{"01 0000" + zeros + "1", 0.25}, {"10 0001" + zeros + "1", 0.75}});
  expect_outcomes(pitfall("condition-order-and-broadcast"), {{"000 00", 0.75}, {"111 10", 0.25}});
  expect_outcomes(pitfall("conditional-reset-of-entangled-qubit"),
                  {{"00 0", 3. / 16}, {"11 0", 1. / 16}, {"00 1", 9. / 16}, {"10 1", 3. / 16}});
  expect_outcomes(pitfall("nested-and-empty-branches"),
                  {{"00 00", 3. / 8}, {"10 10", 3. / 8}, {"01 01", 1. / 8}, {"00 11", 1. / 8}});
  expect_outcomes(pitfall("gates-on-both-sides-of-measurement"),
                  {{"000", 3. / 16}, {"100", 9. / 16}, {"011", 3. / 16}, {"111", 1. / 16}});
  expect_outcomes(pitfall("count-key-order"), {{"00 0 001", 0.75}, {"10 0 001", 0.25}});
}

TEST(Machine, KeepsOnlyTheLastOfManyMeasurementsIntoABit) {
  const Circuit circuit = pitfall("many-rounds-of-measure-and-reset");
  Machine machine(CircuitAccess::tree(circuit), {});
  Transcript transcript;
  EXPECT_EQ(machine.run(transcript), std::nullopt);
  EXPECT_EQ(transcript.lines.size(), 2 + (3 * 1200));
  EXPECT_EQ(machine.bit(0).measurement, 1199);
  EXPECT_EQ(machine.bit(1).measurement, 1200);
}

TEST(Machine, StopsOnlyForTheBitItNeedsAndItsCopiesAreIndependent) {
  const Circuit circuit = parse_circuit(
      "qubit[2] q; bit[2] c; bit d; c = measure q; d = c[0]; reset q[0]; if (c[1] && d) x q[0]; h q[1];");
  Machine machine(CircuitAccess::tree(circuit), {});
  Transcript transcript;
  EXPECT_EQ(machine.run(transcript), 1);
  Machine other = machine;
  other.resolve(1, false);
  EXPECT_EQ(other.run(transcript), std::nullopt);
  EXPECT_EQ(other.bit(2).measurement, 0);
  machine.resolve(1, true);
  EXPECT_EQ(machine.run(transcript), 0);
  machine.resolve(0, true);
  EXPECT_EQ(machine.run(transcript), std::nullopt);
  EXPECT_TRUE(machine.bit(0).value && machine.bit(2).value);
  EXPECT_THAT(transcript.lines, ElementsAre("m0 0", "m1 1", "reset 0", "h 1", "x 0", "h 1"));
  EXPECT_TRUE(fails_with(kInvalid, "0 parameters",
                         [&] { return Machine(CircuitAccess::tree(circuit), std::vector{1.0}); }));
}

TEST(Machine, ReportsCallsExceptInsideControlsAndPowers) {
  const Circuit circuit = parse_circuit(
      "qubit[3] q; gate g a, b { h a; cnot b, a; } inv @ g q[0], q[1]; ctrl @ g q[2], q[0], q[1]; pow(2) @ g "
      "q[1], q[0];");
  Transcript transcript;
  EXPECT_EQ(Machine(CircuitAccess::tree(circuit), {}).run(transcript), std::nullopt);
  EXPECT_THAT(transcript.lines, ElementsAre("cx 1,0", "h 0", "g 0,1", "ctrl g 2,0,1", "g 1,0"));
}

TEST(ControlFlow, LoopsBranchesAndJumps) {
  const std::string start = "qubit[2] q; bit[4] c; ";
  expect_outcomes(start +
                      "h q; c[0:1] = measure q; switch (c) { case 0 { c = 8; } case 1, 3 { c = 5; } default "
                      "{ c[3] = 1; } }",
                  {{"1000", 0.25}, {"0101", 0.5}, {"1010", 0.25}});
  expect_outcomes(
      start + "for int i in [0:2] { reset q[0]; h q[0]; bit b = measure q[0]; if (b) break; c += 1; }",
      {{"0000", 0.5}, {"0001", 0.25}, {"0010", 0.125}, {"0011", 0.125}});
  expect_outcomes(start +
                      "for int i in {3, 1, 2} { for int j in {7, 8} { if (j == 7) break; } if (i == 1) "
                      "continue; c[i] = 1; }",
                  {{"1100", 1}});
  expect_outcomes(
      start +
          "int n = 0; while (true) { n += 1; switch (n) { case 1 { continue; } case 6 { break; } } c += 1; }",
      {{"0100", 1}});
  expect_outcomes(start + "int a = 1; for int i in {a, a + 1} { a = 0; c[i] = 1; }", {{"0110", 1}});
  expect_outcomes(
      start + "h q[0]; c[0] = measure q[0]; if (c[0]) end; else if (c[1]) c[2] = 1; else c[3] = 1; c[1] = 1;",
      {{"0001", 0.5}, {"1010", 0.5}});
  expect_outcomes(start + "for int i in [0:999999999999] { if (i == 3) break; c += 2; }", {{"0110", 1}});
  expect_outcomes(start +
                      "h q[0]; c[0] = measure q[0]; rx(pi * c[0]) q[1]; pow(int(c)) @ x q[int(c[0]) - 1]; "
                      "c[2:3] = measure q;",
                  {{"0000", 0.5}, {"1001", 0.5}});
}

TEST(ControlFlow, OpenQasm2TestsItsConditionOnceForABroadcast) {
  const std::string start = "OPENQASM 2.0; include \"hqslib1.inc\"; qreg q[2]; creg c[2]; creg d[3]; x q; ";
  expect_outcomes(start + "if (c == 0) measure q -> c; if (c == 7) reset q; measure q[1] -> d[2];",
                  {{"100 11", 1}});
  expect_outcomes(start +
                      "c = 2; d[0] = c[0] ^ c[1]; if (c[1] == 1) d = (d + (c << 1)); if (d >= 5) c[0] = 1; "
                      "if (d != 5) c = 0;",
                  {{"101 11", 1}});
}

TEST(Subroutines, TakeQubitsAndValuesAndReturnEarly) {
  const std::string start =
      "qubit[3] q; bit[3] c; def coin(qubit a) -> bit { reset a; h a; return measure a; }"
      "def flip(qubit a) -> bool { x a; return true; }"
      "def first(bit[3] b) -> int { for int i in [0:2] { if (b[i]) return i; } return -1; }";
  expect_outcomes(start + "c = coin(q[0]) + coin(q[0]);", {{"000", 0.25}, {"001", 0.5}, {"010", 0.25}});
  expect_outcomes(start + "while (c < 2 && coin(q[0])) c += 1;",
                  {{"000", 0.5}, {"001", 0.25}, {"010", 0.25}});
  expect_outcomes(start + "bool b = false && flip(q[0]) || flip(q[1]) || flip(q[2]); c = measure q;",
                  {{"010", 1}});
  expect_outcomes(
      start + "for int i in [1:2] x q[first(bit[3](1 << i)) + first(\"000\") + i - i]; c = measure q;",
      {{"011", 1}});
  expect_outcomes(start +
                      "def last(qubit[2] r, int n) { n += 1; x r[n]; } int n = 0; let r = q[2] ++ q[0:1]; "
                      "last(r[{1, 0}], n);"
                      "let d = c[1:2]; d[n] = measure q[2]; let one = r[-1]; x one; d[1] = measure one;",
                  {{"110", 1}});
}

TEST(Subroutines, FaultsAreNamed) {
  const std::string start =
      "qubit[3] q; bit[3] c; def f(qubit[2] r, int n) { h r[n]; } h q; c = measure q; if (c[0]) x q;";
  expect_fault(kInvalid, start + "f(q, 0);", "takes 2 qubits, not 3");
  expect_fault(kInvalid, start + "f(q[0:1], c);", "out of range");
  expect_fault(kInvalid, start + "f(q[0:1]);", "takes 2 arguments");
  expect_fault(kInvalid, start + "c = f(q[0:1], 0);", "returns no value");
  expect_fault(kInvalid, start + "def g() -> bit { return; }", "must return a value");
  expect_fault(kInvalid, start + "gate g a { f(q[0:1], 0); }", "cannot be called here");
  expect_fault(kInvalid, start + "let r = q ++ q[0];", "twice");
  expect_fault(kInvalid, start + "break;", "only inside a loop");
  expect_fault(kInvalid, start + "return;", "only inside a subroutine");
  expect_fault(kInvalid, start + "switch (c) { case 1 { } case 2, 1 { } }", "already has a case");
  expect_fault(kUnsupported, start + "def g() { g(); }", "recursion");
  // No shot reaches these.
  expect_fault(kInvalid, start + "if (c == 9) cx q[0], q[0];", "given twice");
  expect_fault(kInvalid, start + "if (c == 9) if (c[3]) x q;", "c[3] is out of range");
}

TEST(StaticCircuits, MayUseVariablesSubroutinesAndBranches) {
  const Circuit circuit = parse_circuit(
      "input float w; qubit[2] q; bit[3] c = \"100\"; def read(qubit a) -> bit { return measure a; }"
      "def turn(qubit a, angle t) { ry(t) a; } float sum = 0; int n = 0;"
      "while (n < 2) { sum += w; n += 1; } if (c[2]) turn(q[1], sum); c[0] = read(q[1]); c[1] = c[0];");
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  EXPECT_FALSE(is_dynamic(circuit));
  AngleGraph graph(tree.sources, tree.parameter_names);
  const Expansion expansion =
      expand(tree, graph, [](const Operation& operation) { EXPECT_FALSE(operation.is_constant()); });
  EXPECT_EQ(expansion.gate_count, 1);
  EXPECT_THAT(expansion.measurements, ElementsAre(Measurement{1, 0}, Measurement{1, 1}));
  EXPECT_THAT(expansion.set_bits, ElementsAre(2));
  expect_outcomes(circuit, {{"100", std::pow(std::cos(0.3), 2)}, {"111", std::pow(std::sin(0.3), 2)}}, {0.3});
}

TEST(StaticCircuits, OthersAreReadButHaveNoFinalState) {
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"measure q[0] -> c[0]; cx q[0], q[1];", "follows the mid-circuit measurement of q[0] at f:2:1"},
           {"c = measure q; if (c[1]) { }", "reads the mid-circuit measurement of q[1]"},
           {"c = measure q; while (c == 4) { }", "f:2:16:"},
           {"h q[1]; reset q;", "reset of a used qubit, q[1]"},
           {"if (w > 0) x q;", "depends on a parameter"},
           {"input uint[2] n; x q[n];", "depends on a parameter"}}) {
    const Circuit circuit = parse_circuit("input float w; qubit[2] q; bit[2] c;\n" + line, "f");
    EXPECT_TRUE(is_dynamic(circuit)) << line;
    EXPECT_TRUE(fails_with(kUnsupported, words, [&] { return final_measurements(circuit); }));
    EXPECT_TRUE(fails_with(kUnsupported, "no single final state", [&] { return circuit.inverse(); }));
  }
  expect_outcomes("input float w; input uint[2] n; qubit[2] q; if (w > 0) x q[n]; bit[2] c = measure q;",
                  {{"10", 1}}, {0.5, 1});
}

TEST(DynamicBuilder, ConditionsOnBitsAndOnText) {
  Circuit flip(1);
  flip.gate("x", {0});
  Circuit circuit(3);
  circuit.add_register("a", 2);
  circuit.add_register("b", 2);
  circuit.gate("h", {0}).gate("h", {1}).measure(0, 0).measure(1, 1).reset(0);
  circuit.append_if({0, 1}, 2, flip, {2}).measure(2, 2).append_if({2, 1}, 2, flip).measure(0, 3);
  expect_outcomes(circuit, {{"00 00", 0.25}, {"00 01", 0.25}, {"01 10", 0.25}, {"10 11", 0.25}});
  EXPECT_TRUE(fails_with(kInvalid, "does not fit", [&] { return circuit.append_if({0}, 2, flip); }));
  EXPECT_TRUE(fails_with(kInvalid, "bit 4", [&] { return circuit.append_if({4}, 0, flip); }));

  CircuitTree& tree = CircuitAccess::tree(circuit);
  const std::size_t first = tree.body.size();
  circuit.gate("h", {1}).measure(1, 1);
  add_while(tree, parse_condition(tree, "a[1] && b != 2"), take_statements(tree, first));
  expect_outcomes(circuit, {{"00 00", 0.25}, {"00 01", 0.25}, {"01 00", 0.25}, {"10 11", 0.25}});
}

TEST(DynamicBuilder, AppendsAndInvertsClassicalStatements) {
  Circuit circuit = parse_circuit(
      "qubit[3] q; bit[2] pad; uint[70] big = 0x200000000000000001; let r = q[2]; def nothing(int n) -> int "
      "{ return n; }"
      "pad = nothing(big[69]);");
  circuit.append(
      parse_circuit(
          "qubit[2] p; bit[2] c; def on(qubit a, uint[70] n) -> bit { if (n == 0x300000000000000000) x a;"
          "return measure a; } let s = p[1:-1:0]; uint[70] v = 3; v <<= 68; c[1] = on(s[0], v);"
          "switch (c) { case 2 { x p[0]; } } c[0] = measure p[0];"),
      {2, 0});
  circuit.measure_all();
  expect_outcomes(circuit, {{"101 11 01", 1}});

  Circuit there = parse_circuit(
      "input float w; qubit[3] q; float t = w; def step(qubit a, qubit b, float t) { ry(t) a; negctrl @ inv "
      "@ crx(t / 3) a, b, q[2];"
      "pow(0.3) @ iswap a, b; } for int i in [0:2] { t = t * t - i; step(q[i % 2], q[1 - i % 2], t); }");
  Circuit back = there;
  back.append(there.inverse()).measure_all();
  expect_outcomes(back, {{"000", 1}}, {0.9});
  EXPECT_LT(test::outcomes_of(there.measure_all(), {0.9}).at("000"), 0.9);
}

}  // namespace
}  // namespace ketwarp::detail
