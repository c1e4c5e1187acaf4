#include <algorithm>
#include <cmath>
#include <limits>

#include <gmock/gmock.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/entanglement/wide_matrix.hpp"
#include "tests/algorithms/physics/physics_fixture.hpp"

namespace ketwarp::test {

INSTANTIATE_TEST_SUITE_P(, Physics,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64},
                                         Where{Backend::reference, Precision::complex128}),
                         testing::PrintToStringParamName());

namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Qubit i of `part` is entangled with one outside it by angles[i]; the gates that follow keep to one side
// each. The singular values are all products of a cosine or sine of each half angle.
struct Pairs {
  Circuit circuit;
  std::vector<int> part;
  std::vector<double> values = {1};

  Pairs(int qubits, const std::vector<double>& angles) : circuit(RandomInputs::blank_circuit(qubits)) {
    RandomInputs random(qubits);
    std::vector<int> rest;
    for (int qubit = 0; qubit < qubits; ++qubit) {
      (qubit % 2 == 1 && part.size() < angles.size() ? part : rest).push_back(qubit);
    }
    for (std::size_t i = 0; i < angles.size(); ++i) {
      circuit.gate("ry", {part[i]}, {angles[i]}).gate("cx", {part[i], rest[i]});
      std::vector<double> doubled;
      for (const double value : values)
        doubled.insert(doubled.end(), {value * std::cos(angles[i] / 2), value * std::sin(angles[i] / 2)});
      values = doubled;
    }
    std::ranges::sort(values, std::greater{});
    for (const std::vector<int>& side : {part, rest})
      circuit.append(random.circuit(static_cast<int>(side.size()), 25), side);
  }
};

TEST_P(Physics, SchmidtValuesOfKnownPairsByEitherMethod) {
  for (const Pairs& pairs : {Pairs(2, {0.4}), Pairs(7, {0.4, 1.5}), Pairs(12, {0.7, 0.8, 1.0, 1.2, 1.3, 1.5}),
                             Pairs(15, {0.5, 1.1})}) {
    const std::vector<double> parameters = RandomInputs(1).angles();
    State state = simulate(pairs.circuit, parameters, options());
    const SchmidtSpectrum exact = schmidt_spectrum(state, pairs.part);
    EXPECT_EQ(exact.method, SchmidtMethod::svd);
    EXPECT_THAT(exact.values, Pointwise(DoubleNear(tolerance()), pairs.values));
    const SchmidtSpectrum gram = schmidt_spectrum(state, pairs.part, SchmidtMethod::gram);
    EXPECT_THAT(gram.values, Pointwise(DoubleNear(tolerance()), pairs.values));
    EXPECT_LT(distance(state.to_vector(), run_reference(pairs.circuit, parameters)), tolerance());
  }
}

TEST_P(Physics, TheStatedResolutionSeparatesValuesFromNoise) {
  const double small = single() ? 1e-4 : 1e-11;
  const Pairs pairs(10, {1.0, small, 0, 0, 0});
  State state = simulate(pairs.circuit, RandomInputs(2).angles(), options());
  EXPECT_NEAR(renyi_entropy(schmidt_spectrum(state, pairs.part, SchmidtMethod::svd), 0), 2, 1e-12);
  EXPECT_NEAR(renyi_entropy(schmidt_spectrum(state, pairs.part, SchmidtMethod::gram), 0), 1, 1e-12);
}

TEST_P(Physics, ReducedDensityMatricesAgreeWithASumOverTheRest) {
  constexpr int kQubits = 11;
  RandomInputs random(3);
  const Vector start = random.state(kQubits);
  const Circuit circuit = random.circuit(kQubits, 30);
  const std::vector<double> parameters = random.angles();
  const Vector amplitudes = run_reference(circuit, parameters, start);
  State state(kQubits, options());
  state.assign(start);
  state.apply(circuit, parameters);
  for (const std::vector<int>& part :
       std::vector<std::vector<int>>{{}, {4}, {9, 0, 5}, {10, 1, 2, 8, 3, 7, 6}}) {
    const std::size_t order = std::size_t{1} << part.size();
    const auto spread = [&](std::size_t bits) {
      std::size_t index = 0;
      for (std::size_t k = 0; k < part.size(); ++k) index |= ((bits >> k) & 1) << part[k];
      return index;
    };
    Vector expected(order * order);
    for (std::size_t rest = 0; rest < amplitudes.size(); ++rest) {
      if ((rest & spread(order - 1)) != 0) continue;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        expected[i] += amplitudes[rest | spread(i / order)] * std::conj(amplitudes[rest | spread(i % order)]);
      }
    }
    const Array matrix = reduced_density_matrix(state, part);
    EXPECT_EQ(matrix.device().is_gpu(), GetParam().backend == Backend::gpu);
    EXPECT_LT(distance(entries_of(matrix), expected), tolerance()) << part.size();
  }
}

TEST_P(Physics, MutualInformationOfGhzAndBellStates) {
  State state = simulate(
      Circuit(5).gate("h", {0}).gate("cx", {0, 2}).gate("cx", {0, 4}).gate("h", {1}).gate("cx", {1, 3}), {},
      options());
  EXPECT_NEAR(mutual_information(state, std::vector{0}, std::vector{4}), 1, tolerance());
  EXPECT_NEAR(mutual_information(state, std::vector{3}, std::vector{1}), 2, tolerance());
  EXPECT_NEAR(mutual_information(state, std::vector{0, 2}, std::vector{1}), 0, tolerance());
  EXPECT_EQ(von_neumann_entropy(schmidt_spectrum(state, {})), 0);
  EXPECT_EQ(von_neumann_entropy(schmidt_spectrum(state, std::vector{0, 1, 2, 3, 4})), 0);
  EXPECT_THROW(static_cast<void>(mutual_information(state, std::vector{0, 1}, std::vector{1})), Error);
  EXPECT_THROW(static_cast<void>(schmidt_spectrum(state, std::vector{5})), Error);
  EXPECT_THROW(static_cast<void>(reduced_density_matrix(state, std::vector{-1})), Error);
}

TEST_P(Physics, OverlapAlignsStatesThatAreStoredInDifferentOrders) {
  constexpr int kQubits = 13;
  RandomInputs random(4);
  const Circuit common = random.circuit(kQubits, 60);
  const Circuit one =
      Circuit(common).gate("swap", {0, 12}).gate("cx", {0, 12}).gate("cx", {12, 0}).gate("cx", {0, 12});
  const Circuit other = Circuit(common).gate("rx", {3}, {0.6}).global_phase(0.3);
  const std::vector<double> parameters = random.angles();
  const Vector bra = run_reference(one, parameters);
  const Vector ket = run_reference(other, parameters);
  std::complex<double> expected = 0;
  for (std::size_t i = 0; i < bra.size(); ++i) expected += std::conj(bra[i]) * ket[i];
  ASSERT_GT(std::abs(expected.imag()), 0.05);
  State left = simulate(one, parameters, options());
  State right = simulate(other, parameters, options());
  EXPECT_LT(std::abs(overlap(left, right) - expected), tolerance());
  EXPECT_NEAR(fidelity(right, left), std::norm(expected), tolerance());
  EXPECT_NEAR(fidelity(left, left), 1, tolerance());
  State smaller(kQubits - 1, options());
  EXPECT_THROW(static_cast<void>(overlap(left, smaller)), Error);
}

TEST_P(Physics, AWideMatrixGivesTheSameInBlocksAsWhole) {
  State state(12, options());
  state.assign(RandomInputs(5).state(12));
  for (const std::int64_t rows : {1, 2, 8}) {
    const Array matrix = state.view().reshape({rows, 4096 / rows});
    EXPECT_LT(distance(entries_of(detail::wide_singular_values(matrix, 256)),
                       entries_of(linalg::singular_values(matrix))),
              tolerance());
    EXPECT_LT(distance(entries_of(detail::wide_gram(matrix, 256)), entries_of(linalg::gram(matrix))),
              tolerance());
  }
}

TEST_P(Physics, AWideMatrixKeepsItsSmallestSingularValues) {
  constexpr int kAll = 17;
  for (const int pairs : {1, 3, 5, 6}) {
    for (const double ratio : {0.0, 1e-13, 1e-8, 1e-3, 0.07, 0.8}) {
      // Each pair has two Schmidt values in that ratio, which gates on either side leave as they are.
      Circuit circuit(kAll);
      std::vector<double> expected = {1};
      std::vector<int> part;
      for (int pair = 0; pair < pairs; ++pair) {
        const double angle = std::atan(ratio);
        circuit.gate("ry", {pair}, {2 * angle}).gate("cx", {pair, pairs + pair});
        part.push_back(pair);
        for (std::size_t k = expected.size(); k-- > 0;) {
          expected.push_back(expected[k] * std::sin(angle));
          expected[k] *= std::cos(angle);
        }
      }
      for (int qubit = 0; qubit < kAll; ++qubit) {
        circuit.gate("u3", {qubit}, {1 + (0.1 * qubit), 0.3 * qubit, 2.0});
        if (qubit != 0 && qubit != pairs) circuit.gate("cx", {qubit - 1, qubit});
      }
      State state = simulate(circuit, {}, options());
      const SchmidtSpectrum found = schmidt_spectrum(state, part);
      std::ranges::sort(expected, std::greater());
      EXPECT_THAT(found.values, testing::Pointwise(testing::DoubleNear(found.resolution), expected))
          << pairs << " pairs, " << ratio;
    }
  }
}

TEST(RenyiEntropy, FollowsItsDefinitionAndItsLimits) {
  // Shares of 1/2, 1/4, 1/4 and 0, before normalising.
  const SchmidtSpectrum spectrum{.values = {3 * std::sqrt(2.0), 3, 3, 0}};
  EXPECT_NEAR(von_neumann_entropy(spectrum), 1.5, 1e-15);
  EXPECT_NEAR(renyi_entropy(spectrum, 0), std::log2(3), 1e-15);
  EXPECT_NEAR(renyi_entropy(spectrum, 0.5), 2 * std::log2(std::sqrt(0.5) + 1), 1e-15);
  EXPECT_NEAR(renyi_entropy(spectrum, 2), -std::log2(0.375), 1e-15);
  EXPECT_NEAR(renyi_entropy(spectrum, 1 + 1e-13), 1.5, 1e-12);
  EXPECT_NEAR(renyi_entropy(spectrum, 1e6), 1, 2e-6);
  EXPECT_NEAR(renyi_entropy(spectrum, std::numeric_limits<double>::infinity()), 1, 1e-15);
  EXPECT_THROW(static_cast<void>(renyi_entropy(spectrum, -1)), Error);
  EXPECT_THROW(static_cast<void>(von_neumann_entropy({.values = {0, 0}})), Error);
}

}  // namespace
}  // namespace ketwarp::test
