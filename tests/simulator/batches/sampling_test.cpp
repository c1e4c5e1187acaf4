// Energies from finite shots.
#include <cmath>

#include <gmock/gmock.h>
#include <ketwarp/batch.hpp>

#include "simulator/batches/commuting_groups.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/batches/batch_fixture.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

TEST(CommutingGroups, JoinTermsThatAgreeOnSharedQubits) {
  const auto grouped =
      detail::group_commuting(parse_pauli_sum("2 + Z0 Z1 + 3 X0 + Z1 + 0.5 Y0 + X0 Y2 + 0 X1"));
  EXPECT_EQ(grouped.constant, 2);
  std::vector<std::vector<double>> coefficients;
  for (const auto& group : grouped.groups) {
    coefficients.emplace_back();
    for (const MaskedTerm& term : group.terms) coefficients.back().push_back(term.coefficient);
  }
  EXPECT_EQ(coefficients, (std::vector<std::vector<double>>{{3, 1, 1}, {1}, {0.5}}));
}

TEST_P(OnTiledBackends, EigenstatesInEveryBasisAreSampledWithoutError) {
  Circuit circuit = using_all(11);
  circuit.gate("h", {0}).gate("h", {10}).gate("sdg", {10}).gate("x", {5}).gate("swap", {5, 4});
  circuit.gate("h", {1}).gate("cx", {1, 2});
  const PauliSum observable = parse_pauli_sum("1 X0 + 2 Y10 + 4 Z4 + 8 X1 X2 + 16 Y1 Y2 + 32 Z1 Z2 + 64");
  const Estimate estimate = Objective(circuit, observable, options(), {.shots = 50}).estimate({});
  EXPECT_NEAR(estimate.value, 1 - 2 - 4 + 8 - 16 + 32 + 64, 1e-12);
  EXPECT_EQ(estimate.standard_error, 0);
}

TEST_P(OnTiledBackends, ReadoutErrorsActOnShotsAndOtherwiseWarn) {
  Circuit circuit(11);
  circuit.gate("h", {0}).gate("x", {3}).gate("swap", {3, 10});
  const PauliSum observable = parse_pauli_sum("X0 + 2 Z10");
  const NoiseModel noise = {.readout = {{0.1, 0.4, {0}}, {0.3, 0.25, {10}}}};
  Objective sampled(circuit, observable, options(), {.shots = 40000, .noise = noise});
  const Estimate estimate = sampled.estimate({});
  EXPECT_NEAR(estimate.value, 0.8 - (2 * 0.5), 0.04);
  EXPECT_NEAR(estimate.standard_error, std::sqrt((0.36 + 3) / 40000), 3e-4);
  EXPECT_THAT(sampled.warnings(), ::testing::IsEmpty());
  EXPECT_THAT(Objective(circuit, observable, options(), {.noise = noise}).warnings(),
              ::testing::ElementsAre(::testing::HasSubstr("readout error has no effect")));
}

TEST_P(OnTiledBackends, StandardErrorsAreTheScatterOfTheEstimates) {
  constexpr std::size_t kRepeats = 400;
  const Circuit circuit = awkward_circuit(4);
  const std::vector<double> point = {0.3, -1.1, 0.8, 0, 2, 0.6};
  // The first two terms are strongly correlated, which an error taken term by term would miss.
  const std::vector observables = {parse_pauli_sum("Z0 + Z0 Z1 + Z1 + 0.5 X0 Y3 - Y0 Y1 + 2"),
                                   parse_pauli_sum("Y2")};
  std::vector<double> points;
  for (std::size_t row = 0; row < kRepeats; ++row) points.insert(points.end(), point.begin(), point.end());
  std::vector<double> values(2 * kRepeats);
  std::vector<double> errors(2 * kRepeats);
  Batch(circuit, observables, 64, options(), {.gradient = false, .shots = 300, .seed = 5})
      .values(points, values, errors);
  for (std::size_t k = 0; k < observables.size(); ++k) {
    const double exact = reference::expectation(reference::simulate(circuit, point), observables[k]);
    double sum = 0;
    double squares = 0;
    for (std::size_t row = 0; row < kRepeats; ++row) {
      const double sigmas = (values[(2 * row) + k] - exact) / errors[(2 * row) + k];
      sum += sigmas;
      squares += sigmas * sigmas;
    }
    EXPECT_NEAR(sum / kRepeats, 0, 4 / std::sqrt(kRepeats));
    EXPECT_NEAR(squares / kRepeats, 1, 4 * std::sqrt(2.0 / kRepeats));
  }
}

TEST_P(OnTiledBackends, ShotsFollowTheSeedAndGiveGradients) {
  Circuit circuit(2);
  circuit.gate("ry", {0}, {circuit.parameter("a")}).gate("cx", {0, 1});
  constexpr std::uint64_t kShots = 40000;
  Objective objective(circuit, parse_pauli_sum("Z1"), options(), {.shots = kShots, .seed = 3});
  const std::vector point = {1.0};
  const double first = objective(point);
  EXPECT_NEAR(first * kShots / 2, std::round(first * kShots / 2), 1e-6) << "a mean of real outcomes";
  EXPECT_NE(objective(point), first);
  objective.reseed(3);
  std::vector gradient = {0.0};
  EXPECT_EQ(objective(point, gradient), first);
  EXPECT_NEAR(gradient[0], -std::sin(1.0), 5 / std::sqrt(2.0 * kShots));
  EXPECT_GT(std::abs(gradient[0] + std::sin(1.0)), 1e-7);
}

TEST(Sampling, RefusesWhatItCannotDo) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "at least 2 shots",
                         [] { return Objective(Circuit(1), {}, {}, {.shots = 1}); }));
}

}  // namespace
}  // namespace ketwarp::test
