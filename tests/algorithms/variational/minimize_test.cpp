#include <ketwarp/minimize.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

void expect_lih_to_converge(Backend backend) {
  const Circuit circuit = read_circuit("examples/lih.hea.qasm");
  const PauliSum hamiltonian = read_pauli_sum("examples/lih.pauli");
  Objective objective(circuit, hamiltonian, {.backend = backend});
  const MinimizeResult result = minimize(objective, random_angles(objective.parameter_count(), 1));
  EXPECT_TRUE(result.converged());
  EXPECT_GT(result.energy, -7.8824035);  // The exact ground state.
  EXPECT_LT(result.energy, -7);

  Objective reference(circuit, hamiltonian, {.backend = Backend::reference});
  std::vector<double> gradient(result.parameters.size());
  EXPECT_NEAR(reference.value_and_gradient(result.parameters, gradient), result.energy, 1e-10);
  for (const double derivative : gradient) EXPECT_LT(std::abs(derivative), 1e-4);
}

TEST(Minimize, LihConvergesOnTheCpu) { expect_lih_to_converge(Backend::cpu); }

TEST(Minimize, LihConvergesOnTheGpu) {
  KETWARP_NEEDS_GPU();
  expect_lih_to_converge(Backend::gpu);
}

TEST(Minimize, ReachesAKnownGroundStateFromAnySeed) {
  Circuit circuit(2);
  circuit.gate("ry", {0}, {circuit.parameter("theta")}).gate("cx", {0, 1});
  Objective objective(circuit, parse_pauli_sum("3 Z0 + 4 X0 X1"), {.backend = Backend::cpu});
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const MinimizeResult result = minimize(objective, random_angles(1, seed));
    EXPECT_TRUE(result.converged()) << seed;
    EXPECT_NEAR(result.energy, -5, 1e-9) << seed;
  }
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "parameter",
                         [&] { return minimize(objective, random_angles(2, 0)); }));
}

TEST(RandomAngles, AreSeededAndFillTheCircle) {
  const std::vector<double> angles = random_angles(1000, 7);
  EXPECT_EQ(angles, random_angles(1000, 7));
  EXPECT_NE(angles, random_angles(1000, 8));
  const auto [least, greatest] = std::ranges::minmax(angles);
  EXPECT_TRUE(least >= -std::numbers::pi && least < -3.1) << least;
  EXPECT_TRUE(greatest < std::numbers::pi && greatest > 3.1) << greatest;
}

}  // namespace
}  // namespace ketwarp::test
