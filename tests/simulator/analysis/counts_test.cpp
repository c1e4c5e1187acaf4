#include <ketwarp/counts.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

Counts counts_of(const Circuit& circuit, std::uint64_t shots, std::uint64_t seed = 1) {
  return sample_counts(simulate(circuit, {}, {.backend = Backend::cpu}), circuit, shots, seed);
}

TEST(Counts, TheLastRegisterAndTheHighestBitComeFirst) {
  Circuit circuit(3);
  const int low = circuit.add_register("low", 2);
  const int high = circuit.add_register("high", 4);
  circuit.gate("x", {0}).gate("x", {2}).measure(0, high + 2).measure(1, low + 1).measure(2, low);
  EXPECT_EQ(counts_of(circuit, 10), Counts({{"0100 01", 10}}));
}

TEST(Counts, ACircuitThatMeasuresNothingIsSampledOnAllQubits) {
  Circuit circuit(3);
  circuit.add_register("unused", 5);
  circuit.gate("x", {0});
  EXPECT_EQ(counts_of(circuit, 4), Counts({{"001", 4}}));
  EXPECT_EQ(counts_of(circuit, 0), Counts());
}

TEST(Counts, UnmeasuredQubitsAreSummedOver) {
  Circuit circuit(3);
  circuit.add_register("wide", 70);
  circuit.gate("h", {0}).gate("h", {2}).gate("x", {1}).measure(1, 69);
  std::string key(70, '0');
  key.front() = '1';
  EXPECT_EQ(counts_of(circuit, 100), Counts({{key, 100}}));
}

TEST(Counts, FollowTheProbabilitiesAndTheSeedAcrossBatches) {
  constexpr std::uint64_t kShots = 4'200'000;
  Circuit bell(2);
  bell.gate("h", {0}).gate("cx", {0, 1}).measure_all();
  const Counts counts = counts_of(bell, kShots);
  EXPECT_EQ(counts.at("00") + counts.at("11"), kShots);
  EXPECT_NEAR(static_cast<double>(counts.at("00")), kShots / 2.0, 5200);  // Five standard deviations.
  EXPECT_EQ(counts_of(bell, 10000, 5), counts_of(bell, 10000, 5));
  EXPECT_NE(counts_of(bell, 10000, 5), counts_of(bell, 10000, 6));
}

TEST(Counts, RefuseAStateThatIsTooSmall) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "3 qubits", [] {
    return sample_counts(State(2, {.backend = Backend::cpu}), Circuit(3), 1, 1);
  }));
}

}  // namespace
}  // namespace ketwarp::test
