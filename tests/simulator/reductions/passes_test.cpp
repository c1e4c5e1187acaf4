#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/light_cones.hpp"
#include "simulator/reductions/parity_rotations.hpp"
#include "simulator/reductions/split_observables.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::ElementsAre;
using testing::IsEmpty;

WideCircuit wide(const std::string& body, const NoiseModel& noise = {}) {
  const Circuit circuit =
      parse_circuit("OPENQASM 3; include \"stdgates.inc\"; input float a; qubit[200] q;" + body);
  return widen(FlatCircuit(circuit, &noise)).value();
}

std::vector<int> cone_of(const WideCircuit& circuit, int qubit, char letter) {
  return LightCones(circuit).of({{qubit, letters_of(letter)}}).front().qubits;
}

NoiseModel noise_after(const std::string& gate, const std::string& kind) {
  return parse_noise_model(R"({"format": 1, "channels": [{"after": ")" + gate + R"(", "kind": ")" + kind +
                           R"(", "p": 0.1}]})");
}

TEST(KnownBits, FollowClassicalGatesAndDecideControls) {
  const WideCircuit found = decide_known_bits(
      wide("x q[0]; rx(pi) q[1]; ccx q[0], q[1], q[150]; swap q[1], q[2]; rz(a) q[2]; cry(a) q[1], q[3]; "
           "cry(a) q[150], q[2]; cz q[2], q[0];"));
  EXPECT_THAT(std::span(found.known).first(4), ElementsAre(true, false, std::nullopt, false));
  EXPECT_EQ(found.known[150], true);
  for (const WideStep& step : found.steps)
    EXPECT_THAT(step.qubits, testing::AnyOf(IsEmpty(), ElementsAre(2)));
  const auto rest = [&](const char* term) {
    return without_known_bits(parse_pauli_sum(term).terms()[0], found);
  };
  EXPECT_EQ(rest("2 Z0 Z1 X2"), parse_pauli_sum("-2 X2").terms()[0]);
  EXPECT_EQ(rest("X0 X2").coefficient, 0);
}

TEST(KnownBits, OutlastOnlyTheChannelsThatKeepThem) {
  const WideCircuit found = decide_known_bits(wide("x q[1]; id q;", noise_after("id", "amplitude_damping")));
  EXPECT_THAT(std::span(found.known).first(3), ElementsAre(false, std::nullopt, false));
}

TEST(ParityRotations, TakeInTheirLadders) {
  const auto steps = [](const std::string& body) { return join_parity_rotations(wide(body)).steps; };
  const std::vector<WideStep> joined =
      steps("cx q[0], q[1]; cx q[1], q[90]; rz(a) q[90]; cx q[1], q[90]; cx q[0], q[1];");
  ASSERT_EQ(joined.size(), 1);
  EXPECT_THAT(joined[0].qubits, testing::UnorderedElementsAre(0, 1, 90));
  EXPECT_EQ(steps("cx q[0], q[1]; rz(a) q[1]; h q[0]; cx q[0], q[1];").size(), 4);
  EXPECT_EQ(steps("cx q[0], q[1]; rx(a) q[1]; cx q[0], q[1];").size(), 3);
  EXPECT_EQ(steps("cx q[1], q[0]; rz(a) q[1]; cx q[0], q[1];").size(), 3);
}

constexpr const char* kChain = "h q; for int i in [0:198] { rzz(a) q[198 - i], q[199 - i]; }";

TEST(LightCones, LeaveOutWhatCommutes) {
  EXPECT_THAT(cone_of(wide(kChain), 100, 'Z'), ElementsAre(100));
  EXPECT_THAT(cone_of(wide(kChain), 100, 'X'), ElementsAre(99, 100, 101));
  EXPECT_THAT(cone_of(wide("h q; cx q[0], q[1]; cx q[2], q[1];"), 1, 'X'), ElementsAre(1));
  EXPECT_THAT(cone_of(wide("h q; cx q[0], q[1]; cx q[2], q[1];"), 1, 'Y'), ElementsAre(0, 1, 2));
}

TEST(LightCones, StayNarrowUnderNoise) {
  EXPECT_THAT(cone_of(wide(kChain, noise_after("rzz", "amplitude_damping")), 100, 'X'),
              ElementsAre(99, 100, 101));
  // The outer two only stand by for the channels that they share.
  EXPECT_THAT(cone_of(wide(kChain, noise_after("rzz", "two_qubit_depolarizing")), 100, 'X'),
              ElementsAre(99, 100, 101, 102));
}

TEST(Pieces, OfOneShapeShareABatchAndEqualOnesARow) {
  PauliSum field;
  for (int qubit = 1; qubit < 199; ++qubit) field.add(PauliString().set({qubit, 'X'}), 1);
  // The bonds come in three rounds, so the cones have theirs in different orders.
  const auto layer = [](const std::string& angle) {
    return "h q; for int k in [0:2] { for int i in [k:3:198] { rzz(" + angle + ") q[i], q[i + 1]; } }";
  };
  for (const auto& [angle, rows] : {std::pair("a", 1), {"a + i", 198}}) {
    const Pieces found = split_observables(wide(layer(angle)), {&field, 1}, {});
    ASSERT_EQ(found.pieces.size(), 1);
    EXPECT_EQ(found.pieces[0].rows.size(), rows);
    EXPECT_EQ(found.cones, 198);
  }
}

}  // namespace
}  // namespace ketwarp::test
