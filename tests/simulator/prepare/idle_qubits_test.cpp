// Dropping idle qubits changes no result. The reference drops none.
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/ketwarp.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Key;
using testing::Pointwise;

constexpr int kQubits = 10;
const Options kReference = {.backend = Backend::reference};

class IdleQubits : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) {
      KETWARP_NEEDS_GPU();
    }
  }
  static Options options() { return {.backend = GetParam()}; }

  Circuit scattered() { return Circuit(kQubits).append(random_.circuit(5, 30), {8, 1, 4, 2, 7}); }
  // Many of its terms have only Z on the idle qubits.
  PauliSum observable() {
    PauliSum sum = random_.observable(kQubits, 10);
    return sum.add(parse_pauli_sum("0.7 Z0 X1 Z9 Y8 - 0.4 Z3 Z4 + 0.3 Z5 + 0.9 X2 Z6 X7 + 0.2 X1 Y8"));
  }

  static Circuit wide_bell_pair() { return Circuit(127).gate("h", {60}).gate("cx", {60, 126}); }

  RandomInputs random_{11};
};

INSTANTIATE_TEST_SUITE_P(, IdleQubits, testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

TEST_P(IdleQubits, LeaveAStateAsItWouldBe) {
  for (int round = 0; round < 5; ++round) {
    const Circuit circuit = scattered();
    const std::vector<double> angles = random_.angles();
    const PauliSum sum = observable();
    State state = simulate(circuit, angles, options());
    State expected = simulate(circuit, angles, kReference);
    EXPECT_EQ(state.qubits(), kQubits);
    EXPECT_NEAR(state.expectation(sum), expected.expectation(sum), 1e-12);
    const Vector whole = expected.to_vector();
    std::vector<std::uint64_t> indices(whole.size());
    std::iota(indices.begin(), indices.end(), 0);
    EXPECT_LT(distance(state.amplitudes(indices), whole), 1e-12);
    for (const std::uint64_t index : state.sample(100, round)) EXPECT_GT(std::norm(whole[index]), 1e-12);
    for (const auto& [index, probability] : state.likeliest(50))
      EXPECT_NEAR(probability, std::norm(whole[index]), 1e-12);

    const Circuit more = random_.circuit(kQubits, 10);
    state.apply(more, angles);
    expected.apply(more, angles);
    EXPECT_LT(distance(state.to_vector(), expected.to_vector()), 1e-12);
  }
}

TEST_P(IdleQubits, ListImpossibleStatesByIndexAndStayZeroAfterAReset) {
  State state = simulate(Circuit(8).gate("x", {1}), {}, options());
  EXPECT_THAT(state.likeliest(4), ElementsAre(testing::FieldsAre(2, 1), testing::FieldsAre(0, 0),
                                              testing::FieldsAre(1, 0), testing::FieldsAre(3, 0)));
  EXPECT_EQ(state.likeliest(1000).size(), 256);
  state.reset();
  EXPECT_EQ(state.to_vector().front(), 1.0);
}

TEST_P(IdleQubits, ChangeNoValueOrDerivative) {
  const Circuit circuit = scattered();
  const std::vector<double> angles = random_.angles();
  const PauliSum sum = observable();
  const auto results = [&](const Options& where, const EvaluationOptions& how) {
    std::vector<double> found(angles.size() + 1);
    found[0] = Objective(circuit, sum, where, how)(angles, std::span(found).subspan(1));
    return found;
  };
  const std::vector<double> expected = results(kReference, {});
  EXPECT_THAT(results(options(), {}), Pointwise(DoubleNear(1e-11), expected));
  EXPECT_THAT(results(options(), {.differentiation = Differentiation::parameter_shift}),
              Pointwise(DoubleNear(1e-11), expected));
  EXPECT_THAT(results(kReference, {.differentiation = Differentiation::parameter_shift}),
              Pointwise(DoubleNear(1e-11), expected));
}

TEST_P(IdleQubits, KeepTheirOwnNoiseAndReadoutErrors) {
  const NoiseModel noise = {.channels = {{{"x"}, Channel::pauli(0.25, 0, 0), {90}}},
                            .readout = {{1, 0, {3}}, {0, 1, {100}}}};
  Circuit circuit = Circuit(127).gate("x", {90}).gate("x", {100}).gate("x", {110});
  for (const NoiseMethod method : {NoiseMethod::trajectories, NoiseMethod::density}) {
    const ShotResults found = run_shots(
        circuit, {},
        {.shots = 4000, .observables = {parse_pauli_sum("Z90 Z5 + X7")}, .noise = noise, .method = method},
        options());
    std::string key(127, '0');
    key[126 - 3] = key[126 - 110] = '1';
    std::string other = key;
    other[126 - 90] = '1';
    EXPECT_THAT(found.counts, ElementsAre(Key(key), Key(other)));
    EXPECT_NEAR(found.expectations[0].value, -0.5, 1e-12 + (4 * found.expectations[0].standard_error));
  }
  const auto sampled = [&](const char* text) {
    return Objective(circuit, parse_pauli_sum(text), options(),
                     {.shots = 1000, .noise = {.readout = noise.readout}})
        .estimate({});
  };
  EXPECT_EQ(sampled("Z3 + 2 Z100 + 4 Z110 + 8 Z4").value, 5);
  EXPECT_NEAR(sampled("X7").standard_error, 1 / std::sqrt(1000), 1e-3);
}

TEST_P(IdleQubits, ReadZeroInTheMiddleOfAShot) {
  const Circuit circuit = parse_circuit(R"(OPENQASM 3; include "stdgates.inc"; qubit[90] q; bit[3] c;
      c[0] = measure q[70]; if (c[0]) x q[80]; reset q[71]; c[1] = measure q[80]; c[2] = measure q[71];)");
  EXPECT_THAT(run_shots(circuit, {}, {}, options()).counts, ElementsAre(Key("000")));
  EXPECT_THAT(run_shots(circuit, {}, {.noise = {.readout = {{1, 0, {70}}}}}, options()).counts,
              ElementsAre(Key("011")));
}

TEST_P(IdleQubits, LetAWideCircuitRunUntilAllAreNeeded) {
  const Circuit circuit = wide_bell_pair();
  State state = simulate(circuit, {}, options());
  EXPECT_NEAR(state.expectation(parse_pauli_sum("Z60 Z126 + 2 X60 X126 Z0 + 4 X1")), 3, 1e-12);
  std::string both(127, '0');
  both[0] = both[126 - 60] = '1';
  EXPECT_THAT(sample_counts(state, circuit, 200, 1), ElementsAre(Key(std::string(127, '0')), Key(both)));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "qubit 126", [&] { return state.sample(1, 0); }));
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "127 qubits", [&] { return state.to_vector(); }));
  EXPECT_NEAR(state.expectation(parse_pauli_sum("Z60 Z126")), 1, 1e-12);
  EXPECT_EQ(summarize(circuit, options()).active_qubits, 2);
}

TEST_P(IdleQubits, TakePartInAnEvolutionThatReachesThem) {
  const TimeSeries found = evolve(wide_bell_pair(), {}, parse_pauli_sum("X100"), 0.3,
                                  {.observables = {parse_pauli_sum("Z100 Z60 Z126 Z2")}}, options());
  EXPECT_NEAR(found.expectations.back()[0], std::cos(0.6), 1e-9);
}

}  // namespace
}  // namespace ketwarp::test
