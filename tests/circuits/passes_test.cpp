#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/hamiltonian.hpp>

#include "circuits/passes/idle_qubits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::ElementsAre;

Circuit on_200_qubits(const std::string& body) {
  return parse_circuit("OPENQASM 3; include \"stdgates.inc\"; qubit[200] q; bit[200] c; " + body);
}

// Each step's name, then its controls and targets.
std::vector<std::string> listing(const FlatCircuit& circuit) {
  std::vector<std::string> lines;
  const auto add = [&](std::string name, std::span<const int> qubits) {
    for (const int qubit : qubits) name += " " + std::to_string(qubit);
    lines.push_back(name);
  };
  circuit.visit(
      [&](const Operation& operation) {
        std::string name(operation.gate != nullptr ? operation.gate->name : operation.paulis);
        for (const Control& control : operation.controls) name += " " + std::to_string(control.qubit);
        add(name, operation.targets);
      },
      [&](int channel, std::span<const int> qubits) { add("channel" + std::to_string(channel), qubits); });
  return lines;
}

std::vector<int> active_in_shots(const std::string& body, const NoiseModel& noise = {}) {
  return ActiveQubits(qubits_in_use(on_200_qubits(body), noise, std::vector<bool>(200, true))).qubits();
}

TEST(FlatCircuit, ListsGatesAndTheNoiseThatFollowsThem) {
  Circuit circuit = on_200_qubits("reset q[7]; for int i in [0:1] { h q[100 * i]; } cx q[100], q[199];");
  circuit.pauli_rotation("XY", {3, 150}, 0.5).channel({5}, Channel::phase_damping(0.1));
  const NoiseModel noise = {
      .channels = {{{"cx"}, Channel::depolarizing(0.1, 2)}, {{"reset"}, Channel::pauli(0.1, 0, 0)}}};
  EXPECT_THAT(
      listing(FlatCircuit(circuit, &noise)),
      ElementsAre("channel1 7", "h 0", "h 100", "cx 100 199", "channel0 100 199", "XY 3 150", "channel2 5"));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "mixture", [&] { return FlatCircuit(circuit); }));
}

TEST(IdleQubits, AreDroppedAndTheOthersKeepTheirOrder) {
  const Circuit circuit = on_200_qubits("reset q; h q[126]; cx q[126], q[60]; c = measure q;");
  const FlatCircuit flat(circuit);
  const ActiveQubits active(qubits_in_use(flat));
  const FlatCircuit narrow = drop_idle_qubits(flat, active);
  EXPECT_EQ(narrow.qubits(), 2);
  EXPECT_THAT(listing(narrow), ElementsAre("h 1", "cx 1 0"));
  EXPECT_THAT(narrow.reset_qubits(), ElementsAre(0, 1));
  EXPECT_EQ(active.narrowed(parse_pauli_sum("2 X60 Z61 Y126 + 3 Z0 Z199 + 5 X60 Y61 + 7 X199 + 1")).terms(),
            parse_pauli_sum("2 X0 Y1 + 4").terms());
}

TEST(IdleQubits, TranslateBasisStates) {
  const ActiveQubits active(std::vector{false, true, false, false, true});
  EXPECT_EQ(active.widened(0b10), 0b10000);
  EXPECT_EQ(active.narrowed(0b10010), 0b11);
  EXPECT_EQ(active.narrowed(0b00110), std::nullopt);
  EXPECT_THAT(ActiveQubits(std::vector(3, false)).qubits(), ElementsAre(0));
}

TEST(IdleQubits, OfShotsAreThoseOfEveryPath) {
  const std::string read = "h q[9]; c[0] = measure q[9]; ";
  EXPECT_THAT(active_in_shots(read + "if (c[0]) { x q[70]; } else { x q[80]; } reset q[1]; c = measure q;"),
              ElementsAre(9, 70, 80));
  EXPECT_THAT(
      active_in_shots("def f(qubit a) { x a; } " + read + "if (c[0]) { f(q[30]); let b = q[40]; h b; }"),
      ElementsAre(9, 30, 40));
  EXPECT_THAT(active_in_shots("for int i in [0:1] { h q[50 * i]; }"), ElementsAre(0, 50));
  EXPECT_EQ(active_in_shots(read + "x q[int(c[0])];").size(), 200);
  EXPECT_THAT(active_in_shots(read + "reset q[3];", {.channels = {{{"reset"}, Channel::pauli(0.1, 0, 0)}}}),
              ElementsAre(3, 9));
}

TEST(PauliStrings, HaveAnyWidth) {
  const PauliSum sum = parse_pauli_sum("Y64 X1000 Z63 + 2 Z63 Y64 X1000 I7 - Z65535");
  ASSERT_EQ(sum.terms().size(), 2);
  EXPECT_EQ(to_string(sum.terms()[0].string), "Z63 Y64 X1000");
  EXPECT_EQ(sum.terms()[0].coefficient, 3);
  EXPECT_EQ(sum.qubits(), 65536);
  EXPECT_EQ(PauliString().set({500, 'X'}).set({500, 'I'}), PauliString());
  EXPECT_EQ(
      parse_hamiltonian("X" + std::string(99, 'I'), "h", {.first_qubit = FirstQubit::right}).sum.terms(),
      parse_pauli_sum("X99").terms());
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "qubit 65535", [&] { return sum.masks(); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "second factor on qubit 100",
                         [] { return parse_pauli_sum("X100 Z100"); }));
}

}  // namespace
}  // namespace ketwarp::test
