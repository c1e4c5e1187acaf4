// Channels, branches and loops that are built by Circuit's methods.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/convert.hpp>
#include <ketwarp/shots.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using testing::ElementsAre;
using testing::Key;

Circuit blank() {
  Circuit circuit(3);
  circuit.add_register("c", 3);
  return circuit;
}

Counts counts_of(const Circuit& circuit) {
  return run_shots(circuit, {}, {.shots = 200}, {.backend = Backend::cpu}).counts;
}

TEST(BuiltCircuits, BranchAndLoop) {
  Circuit branching = blank().gate("h", {0}).measure(0, 0);
  branching.if_else("c[0] == 1", blank().gate("x", {1}), blank().gate("x", {2})).measure(1, 1).measure(2, 2);
  EXPECT_THAT(counts_of(branching), ElementsAre(Key("011"), Key("100")));

  // Until the coin shows 1, and never as far as the last gate.
  Circuit turn = blank().reset(0).gate("h", {0}).measure(0, 0);
  turn.if_else("c == 1", blank().gate("x", {1}).break_loop(), blank().continue_loop()).gate("x", {2});
  const Circuit looping = blank().while_loop("true", turn).measure(1, 1).measure(2, 2);
  EXPECT_THAT(counts_of(looping), ElementsAre(Key("011")));
  for (const CircuitFormat format : {CircuitFormat::json, CircuitFormat::openqasm3})
    EXPECT_EQ(counts_of(parse_circuit(write_circuit(looping, format).text)), counts_of(looping));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "inside a loop", [&] { return counts_of(turn); }));
  for (const CircuitFormat format : {CircuitFormat::json, CircuitFormat::openqasm3})
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, "inside a loop", [&] { return write_circuit(turn, format); }));
}

TEST(BuiltCircuits, StayAsTheyWereIfABlockIsRefused) {
  Circuit circuit = blank().measure(0, 0).measure(1, 1);
  const Circuit flip = blank().gate("x", {1}).measure(1, 1);
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "4 qubits", [&] { circuit.if_else("c == 0", flip, Circuit(4)); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "'d'", [&] { circuit.while_loop("d == 0", flip); }));
  EXPECT_THAT(counts_of(circuit), ElementsAre(Key("000")));
}

TEST(BuiltCircuits, HoldChannels) {
  const Circuit circuit = Circuit(2).gate("x", {1}).channel({1}, Channel::amplitude_damping(0.25));
  const ShotRequest request = {.observables = {parse_pauli_sum("Z1")}, .method = NoiseMethod::density};
  EXPECT_NEAR(run_shots(circuit, {}, request).expectations[0].value, -0.5, 1e-12);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "takes 2 qubits",
                         [] { Circuit(2).channel({0}, Channel::depolarizing(0.1, 2)); }));
}

}  // namespace
}  // namespace ketwarp::test
