#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/counts.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/state.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr double kAngle = 0.6;
constexpr std::uint64_t kFlipped = std::uint64_t{1} << 61;

// Qubits k and k + 30 are cos |00> + sin |11>, of half the angle. Qubit 60 stays 0, and 61 becomes 1.
State pairs_on(Backend backend, int qubits = 62) {
  Circuit circuit(qubits);
  for (int k = 0; k < 30; ++k) circuit.gate("ry", {k}, {circuit.parameter("a")}).gate("cx", {k, k + 30});
  circuit.gate("x", {qubits - 1}).gate("s", {qubits - 1});
  return simulate(circuit, std::array{kAngle}, {.backend = backend});
}

class StateInParts : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
};

TEST_P(StateInParts, GivesItsValues) {
  const State state = pairs_on(GetParam()).copy();
  const double c = std::cos(kAngle / 2);
  const double s = std::sin(kAngle / 2);
  EXPECT_EQ(state.qubits(), 62);
  EXPECT_EQ(state.backend(), GetParam());
  const auto found =
      state.amplitudes(std::array{kFlipped | 2 | (std::uint64_t{1} << 31), kFlipped | 2, std::uint64_t{0}});
  EXPECT_NEAR(std::abs(found[0] - std::complex(0.0, s * std::pow(c, 29))), 0, 1e-12);
  EXPECT_NEAR(std::abs(found[1]) + std::abs(found[2]), 0, 1e-12);
  EXPECT_EQ(state.likeliest(1).front().index, kFlipped);
  EXPECT_THAT(state.probabilities(std::array{61, 33, 5}),
              Pointwise(DoubleNear(1e-12),
                        {0.0, c * c * c * c, 0.0, s * s * c * c, 0.0, c * c * s * s, 0.0, s * s * s * s}));
  EXPECT_THAT(state.probabilities(std::array{33, 3}), Pointwise(DoubleNear(1e-12), {c * c, 0.0, 0.0, s * s}));
  EXPECT_NEAR(state.expectation(parse_pauli_sum("X0 X30 Z1 Z61")), -std::sin(kAngle) * std::cos(kAngle),
              1e-12);
}

TEST_P(StateInParts, DrawsItsPartsIndependently) {
  const State state = pairs_on(GetParam());
  constexpr std::uint64_t kHalf = (1 << 30) - 1;
  constexpr double kShots = 20000;
  double both = 0;
  for (const std::uint64_t index : state.sample(kShots, 1)) {
    ASSERT_EQ(index, kFlipped | ((index & kHalf) * (kHalf + 2)));
    both += (index & 3) == 3 ? 1 : 0;
  }
  const double expected = kShots * std::pow(std::sin(kAngle / 2), 4);
  EXPECT_NEAR(both, expected, 5 * std::sqrt(expected));

  const State wider = pairs_on(GetParam(), 100);
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "99", [&] { return wider.sample(1, 1); }));
  for (const auto& [key, count] : sample_counts(wider, Circuit(100), 50, 1))
    EXPECT_EQ(key, "1" + std::string(39, '0') + key.substr(70) + key.substr(70));
}

TEST_P(StateInParts, RefusesWhatNeedsAllAmplitudes) {
  State state = pairs_on(GetParam());
  const auto refuses = [](const auto& call) {
    return fails_with(ErrorKind::out_of_memory, "its parts", call);
  };
  EXPECT_TRUE(refuses([&] { return state.to_vector(); }));
  EXPECT_TRUE(refuses([&] { state.apply(Circuit(1).gate("h", {0})); }));
  EXPECT_TRUE(refuses([&] { return schmidt_spectrum(state, std::array{0}); }));
  EXPECT_NEAR(state.expectation(parse_pauli_sum("Z0")), std::cos(kAngle), 1e-12);
  state.reset();
  EXPECT_EQ(state.expectation(parse_pauli_sum("Z0 + Z61")), 2);
}

INSTANTIATE_TEST_SUITE_P(, StateInParts, testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

}  // namespace
}  // namespace ketwarp::test
