#include "tests/simulator/sector/in_sector.hpp"

#include <ketwarp/objective.hpp>

namespace ketwarp::test {

void InSector::expect_reference_results(const Circuit& circuit, std::span<const double> parameters,
                                        const std::vector<PauliSum>& observables) {
  State state = simulate(circuit, parameters, in_sector());
  for (const PauliSum& observable : observables) {
    const std::vector<double> expected = reference_derivatives(circuit, observable, parameters);
    EXPECT_NEAR(state.expectation(observable), expected[0], tolerance());
    Objective objective(circuit, observable, in_sector());
    EXPECT_EQ(objective.space(), Space::sector);
    std::vector<double> found(expected.size());
    found[0] = objective.value_and_gradient(parameters, std::span(found).subspan(1));
    for (std::size_t k = 0; k < found.size(); ++k)
      EXPECT_NEAR(found[k], expected[k], tolerance()) << "entry " << k;
    EXPECT_EQ(objective.value(parameters), found[0]);
  }
  EXPECT_EQ(state.space(), Space::sector);
  EXPECT_LT(distance(state.to_vector(), run_reference(circuit, parameters)), tolerance());
}

INSTANTIATE_TEST_SUITE_P(, InSector,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64}),
                         testing::PrintToStringParamName());

}  // namespace ketwarp::test
