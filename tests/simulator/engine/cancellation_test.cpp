// Each of these would run for seconds or far longer, in a loop that reports no fraction of its own.
#include <gtest/gtest.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/shots.hpp>

#include "tests/support/circuits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

template <class Call>
::testing::AssertionResult is_cancelled(const Call& call) {
  return test::fails_with(ErrorKind::cancelled, "cancelled", call);
}

Circuit repeated(int qubits, int turns, const std::string& body) {
  return parse_circuit("include \"stdgates.inc\"; qubit[" + std::to_string(qubits) +
                       "] q; for int i in [1:" + std::to_string(turns) + "] {" + body + "}");
}

PauliSum many_terms(int qubits) {
  PauliSum sum;
  for (std::uint64_t k = 0; k < 50'000; ++k) sum.add({k % (1U << qubits), k >> qubits, 1});
  return sum;
}

struct Cancelling : ::testing::Test {
  bool go_on = false;
  const Options options = {
      .backend = Backend::cpu, .threads = 1, .progress = [this](double /*done*/) { return go_on; }};
  const std::vector<PauliSum> z = {parse_pauli_sum("Z0")};
  const NoiseModel noise = {.channels = {{{"h"}, Channel::depolarizing(0.1)}}};
  double value = 0;
};

TEST_F(Cancelling, ExpandingACircuit) {
  const Circuit circuit = repeated(2, 5'000'000, "h q[0]; cx q[0], q[1];");
  State state(2, options);
  EXPECT_TRUE(is_cancelled([&] { state.apply(circuit); }));
  EXPECT_TRUE(is_cancelled([&] { return simulate(circuit, {}, options); }));
  EXPECT_TRUE(is_cancelled([&] { return Batch(circuit, z, 1, options); }));
  EXPECT_TRUE(is_cancelled([&] { return run_shots(circuit, {}, {}, options); }));
}

TEST_F(Cancelling, Planning) {
  Circuit circuit(40);
  for (int k = 0; k < 60'000; ++k)
    circuit.gate("rxx", {k % 20, 20 + (k * 7 % 19)}, {1}).gate("rz", {k % 40}, {1});
  EXPECT_TRUE(is_cancelled([&] { return summarize(circuit, options); }));
  EXPECT_TRUE(is_cancelled([&] { return Plan(circuit, options); }));
}

TEST_F(Cancelling, AnObservableOfManyTerms) {
  const State state(20, options);
  EXPECT_TRUE(is_cancelled([&] { return state.expectation(many_terms(20)); }));
  go_on = true;
  Batch batch(test::joining_all(20), {many_terms(20)}, 1, options);
  go_on = false;
  EXPECT_TRUE(is_cancelled([&] { batch.values({}, {&value, 1}); }));
}

TEST_F(Cancelling, SampledAndNoisyValues) {
  for (const NoiseModel& model : {NoiseModel(), noise}) {
    go_on = true;
    Batch batch(repeated(2, 1, "h q;"), z, 1, options, {.shots = kMaxShots, .noise = model});
    go_on = false;
    EXPECT_TRUE(is_cancelled([&] { batch.values({}, {&value, 1}); }));
  }
}

TEST_F(Cancelling, Sampling) {
  const State state(16, options);
  EXPECT_TRUE(is_cancelled([&] { return sample_counts(state, Circuit(16), kMaxShots, 1); }));
  EXPECT_TRUE(is_cancelled([&] { return state.sample(30'000'000, 1); }));
}

TEST_F(Cancelling, OneShotOfALargeState) {
  const Circuit circuit = repeated(22, 200, "h q; cx q[i % 21], q[21]; cx q[21], q[i % 7];");
  EXPECT_TRUE(is_cancelled([&] { return run_shots(circuit, {}, {.shots = 1}, options); }));
}

TEST_F(Cancelling, TheReferenceLeavesTheStateAsItWas) {
  Options reference = options;
  reference.backend = Backend::reference;
  State state(18, reference);
  go_on = true;
  state.apply(Circuit(18).gate("x", {1}));
  go_on = false;
  EXPECT_TRUE(is_cancelled([&] { state.apply(repeated(18, 300, "h q;")); }));
  EXPECT_EQ(state.likeliest(1).front().index, 2);
}

}  // namespace
}  // namespace ketwarp
