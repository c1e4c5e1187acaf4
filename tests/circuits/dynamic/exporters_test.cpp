// Braket's pragmas, and what Qiskit writes although the grammar forbids it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "circuits/model/tree.hpp"
#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::expect_fault;
using test::expect_outcomes;

std::string braket(std::string_view before, std::string_view pragma, std::string_view after = "") {
  return fmt::format("OPENQASM 3.0;\nbit[2] b;\nqubit[2] q;\n{}\n#pragma braket {}\n{}\nb = measure q;",
                     before, pragma, after);
}

TEST(BraketPragmas, NamedChannelsHaveBraketsProbabilities) {
  expect_outcomes(braket("", "noise bit_flip(0.1) q[1]"), {{"00", 0.9}, {"10", 0.1}});
  expect_outcomes(braket("h q;", "noise phase_flip(0.1) q[0]", "h q;"), {{"00", 0.9}, {"01", 0.1}});
  expect_outcomes(braket("h q;", "noise pauli_channel(0.1, 0.2, 0.3) q[0]", "h q;"),
                  {{"00", 0.5}, {"01", 0.5}});
  expect_outcomes(braket("", "noise depolarizing(0.3) q[0]"), {{"00", 0.8}, {"01", 0.2}});
  expect_outcomes(braket("", "noise two_qubit_depolarizing(0.15) q[0], q[1]"),
                  {{"00", 0.88}, {"01", 0.04}, {"10", 0.04}, {"11", 0.04}});
  expect_outcomes(braket("h q;", "noise two_qubit_dephasing(0.3) q[0], q[1]", "h q;"),
                  {{"00", 0.7}, {"01", 0.1}, {"10", 0.1}, {"11", 0.1}});
  expect_outcomes(braket("x q[0];", "noise amplitude_damping(0.3) q[0]"), {{"00", 0.3}, {"01", 0.7}});
  expect_outcomes(braket("", "noise generalized_amplitude_damping(0.5, 0.8) q[0]"),
                  {{"00", 0.9}, {"01", 0.1}});
  expect_outcomes(braket("h q;", "noise phase_damping(0.36) q[0]", "h q;"), {{"00", 0.9}, {"01", 0.1}});
}

TEST(BraketPragmas, TheFirstQubitOfAMatrixIsItsHighestBit) {
  const std::string cnot = "[[1.0, 0, 0, 0], [0, 1.0, 0, 0], [0, 0, 0, -1.0im], [0, 0, 0.6 + -0.8im, 0]]";
  expect_outcomes(braket("x q[0];", "unitary(" + cnot + ") q[0], q[1]"), {{"11", 1}});
  expect_outcomes(braket("x q[0];", "unitary(" + cnot + ") q[1], q[0]"), {{"01", 1}});
  expect_outcomes(braket("x q[0];", "noise kraus(" + cnot + ") q"), {{"11", 1}});
  expect_outcomes(
      braket("", "unitary([[0.707107, 0.707107im], [0.707107im, 0.707107]]) q[0]", "rx(pi / 2) q[0];"),
      {{"00", 1}});
  expect_outcomes(
      "bit b;\n#pragma braket verbatim\nbox{\n#pragma braket noise kraus([[0.6, 0], [0, 0.6]], [[0, 0.8], "
      "[0.8, 0]]) $1\n}"
      "b = measure $1;",
      {{"0", 0.36}, {"1", 0.64}});
}

TEST(BraketPragmas, NoiseLeavesNoSingleState) {
  const Circuit noisy = parse_circuit(braket("", "noise bit_flip(0.1) q[1]"));
  EXPECT_TRUE(detail::CircuitAccess::tree(noisy).has_channels());
  EXPECT_FALSE(is_dynamic(noisy));
  EXPECT_TRUE(test::fails_with(ErrorKind::unsupported, ":5:1: the circuit has no single final state",
                               [&] { return noisy.inverse(); }));
}

TEST(BraketPragmas, FaultsAreNamed) {
  for (const auto& [pragma, words] : std::map<std::string, std::string>{
           {"noise kraus([[1, 0], [0, 0.9]]) q[0]", "does not preserve the trace"},
           {"noise kraus([[1, 0], [0, 1]], [[1]]) q[0]", "differ in size"},
           {"noise bit_flip(1.5) q[0]", "probability"},
           {"noise bit_flip(0.1, 0.2) q[0]", "takes 1 number"},
           {"noise bit_flip(0.1) q[0], q[1]", "takes 1 qubit, not 2"},
           {"noise bitflip(0.1) q[0]", "did you mean 'bit_flip'"},
           {"noise two_qubit_dephasing(0.1) q[0], q[0]", "twice"},
           {"noise bit_flip(0.1) q[0] h q;", "end of the line"},
           {"unitary([[1, 1], [0, 1]]) q[0]", "not unitary"},
           {"unitary([[1, 0], [0]]) q[0]", "square"},
           {"unitary([[1, 0], [0, 1]]) q[0], q[1]", "4 x 4"}})
    expect_fault(ErrorKind::invalid_input, braket("", pragma), words);
}

TEST(QiskitExports, MayLeaveOutAnUnusedParameterOrHaveNoQubits) {
  const std::string start =
      "OPENQASM 3.0; include \"stdgates.inc\"; gate flip(_gate_p_0) a { rx(pi) a; } gate "
      "global_phase(_gate_p_0)  { }"
      "gate turn(s, t) a { rx(t) a; } qubit q; bit c;";
  expect_outcomes(start + "flip q; global_phase(0.4) ; c = measure q;", {{"1", 1}});
  EXPECT_THAT(parse_circuit(start + "flip q;").warnings(),
              ::testing::ElementsAre(::testing::HasSubstr("never uses")));
  expect_fault(ErrorKind::invalid_input, start + "turn(1) q;", "takes 2 parameters, not 1");
}

TEST(QiskitExports, ListTheMembersOfOverlappingRegisters) {
  expect_outcomes(
      "bit _bit0; bit _bit1; let c = {_bit0, _bit1}; let d = {c[1]}; qubit _qubit0; qubit _qubit1;"
      "let a = {_qubit1, _qubit0}; x a[0]; d[0] = measure _qubit1; if (c == 2) { x a[1]; } c[0] = measure "
      "_qubit0;",
      {{"1 1", 1}});
}

}  // namespace
}  // namespace ketwarp
