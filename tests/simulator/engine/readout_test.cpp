// Amplitudes, likeliest states, samples and expectation values, read from states in a scrambled order.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using detail::u64;

class Readout : public testing::TestWithParam<Engine> {
 protected:
  void SetUp() override {
    if (GetParam().needs_gpu()) KETWARP_NEEDS_GPU();
  }

  // A state with these amplitudes whose qubits are stored in reverse.
  static detail::ResidentState holding(const Vector& amplitudes) {
    const int qubits = std::countr_zero(amplitudes.size());
    Circuit reverse(qubits);
    for (int qubit = 0; qubit < qubits / 2; ++qubit) reverse.gate("swap", {qubit, qubits - 1 - qubit});
    detail::ResidentState state(detail::make_space(GetParam().placement(), qubits));
    state.assign(run_reference(reverse, {}, amplitudes));
    state.apply(detail::lower(detail::FlatCircuit(reverse)), {});
    return state;
  }
};

INSTANTIATE_TEST_SUITE_P(, Readout,
                         testing::Values(Engine{Engine::Kind::cpu},
                                         Engine{Engine::Kind::cpu, Precision::complex64},
                                         Engine{Engine::Kind::interpreted},
                                         Engine{Engine::Kind::interpreted, Precision::complex64}),
                         testing::PrintToStringParamName());

TEST_P(Readout, Amplitudes) {
  const Vector amplitudes = RandomInputs(1).state(13);
  const std::vector<u64> indices = {0, 1, 8191, 4096, 77, 1};
  Vector expected;
  for (const u64 index : indices) expected.push_back(amplitudes[index]);
  detail::ResidentState state = holding(amplitudes);
  EXPECT_LT(distance(state.amplitudes(indices), expected), GetParam().tolerance());
  EXPECT_TRUE(state.amplitudes({}).empty());
}

TEST_P(Readout, ExpectationValues) {
  for (const int qubits : {1, 4, 9, 14, 19}) {
    RandomInputs random(qubits);
    Circuit product(qubits);
    for (int qubit = 0; qubit < qubits; ++qubit)
      product.gate("u", {qubit}, {random.angle(), random.angle(), 0});
    const Vector amplitudes = run_reference(product, {});
    detail::ResidentState state = holding(amplitudes);
    for (const int terms : {1, 7, 60}) {
      const PauliSum observable = random.observable(qubits, terms);
      EXPECT_NEAR(state.expectation(observable), reference_expectation(amplitudes, observable),
                  GetParam().tolerance())
          << qubits << " qubits, " << terms << " terms";
    }
  }
}

TEST_P(Readout, LikeliestStatesComeInOrderWithTiesByIndex) {
  RandomInputs random(2);
  for (const int qubits : {3, 16}) {
    // Small whole numbers are exact in either precision. Few values make long runs of ties.
    for (const int values : {0, 3, 4000}) {
      Vector amplitudes(std::size_t{1} << qubits);
      for (auto& amplitude : amplitudes) amplitude = random.between(values == 0 ? 1 : 0, std::max(values, 1));
      std::vector<u64> order(amplitudes.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater{}, [&](u64 index) { return amplitudes[index].real(); });
      detail::ResidentState state = holding(amplitudes);
      for (const std::size_t count : {std::size_t{1}, std::size_t{5}, order.size() / 3, order.size()}) {
        const std::vector<detail::RankedState> found = state.likeliest(count);
        ASSERT_EQ(found.size(), count);
        for (std::size_t i = 0; i < count; ++i) {
          ASSERT_EQ(found[i].basis, order[i]) << values << " values, place " << i << " of " << count;
          ASSERT_EQ(found[i].probability, std::norm(amplitudes[order[i]]));
        }
      }
    }
  }
}

TEST_P(Readout, SamplesFollowTheProbabilitiesAndNeverHitAZero) {
  constexpr std::size_t kShots = 200000;
  for (const int qubits : {2, 13, 18}) {
    RandomInputs random(qubits);
    Vector amplitudes(std::size_t{1} << qubits);
    for (int i = 0; i < 60; ++i)
      amplitudes[random.between(1, std::ssize(amplitudes) - 1)] = std::polar(8 + random.angle(), 1.0);
    const double total = std::pow(distance(amplitudes, Vector(amplitudes.size())), 2);

    std::map<u64, double> counts;
    for (const u64 index : holding(amplitudes).sample(kShots, 5)) ++counts[index];
    double chi_squared = 0;
    for (const auto& [index, count] : counts) {
      const double expected = kShots * std::norm(amplitudes.at(index)) / total;
      ASSERT_GT(expected, 0) << index;
      chi_squared += (count - expected) * (count - expected) / expected;
    }
    const auto outcomes = std::ranges::count_if(amplitudes, [](std::complex<double> z) { return z != 0.0; });
    EXPECT_EQ(std::ssize(counts), outcomes);
    EXPECT_LT(chi_squared,
              static_cast<double>(outcomes) + (5 * std::sqrt(2.0 * static_cast<double>(outcomes))));
  }
}

TEST_P(Readout, ASeedFixesEachShot) {
  detail::ResidentState state = holding(RandomInputs(3).state(12));
  std::vector<u64> many = state.sample(6000, 9);
  many.resize(100);
  EXPECT_EQ(state.sample(100, 9), many);
  EXPECT_NE(state.sample(100, 10), many);
  EXPECT_TRUE(state.sample(0, 9).empty());
}

}  // namespace
}  // namespace ketwarp::test
