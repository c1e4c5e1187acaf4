#include <ketwarp/verify.hpp>

#include <cmath>

#include "simulator/reports/difference.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

const std::vector<double> kAngles = {0.3};

Circuit entangler() {
  Circuit circuit(3);
  const Expression theta = circuit.parameter("theta");
  circuit.gate("ry", {0}, {theta}).gate("h", {2}).gate("crx", {0, 1}, {3 * theta}).gate("t", {2});
  return circuit;
}

TEST(Verify, ComparesOnlyTheStateWithoutAnObservable) {
  const Verification result = verify(entangler(), kAngles, {}, {.backend = Backend::cpu});
  EXPECT_EQ(result.backend, Backend::cpu);
  EXPECT_LT(result.max_error, 1e-14);
  EXPECT_NEAR(result.fidelity, 1, 1e-14);
  EXPECT_FALSE(result.value_error || result.gradient_error);
}

TEST(Verify, SeesTheErrorOfSinglePrecisionWhateverTheObservablesUnit) {
  const std::vector observables = {parse_pauli_sum("Z1"), parse_pauli_sum("1e6 Z0 + 3e5 Y1 X2")};
  const Verification result =
      verify(entangler(), kAngles, observables, {.backend = Backend::cpu, .precision = Precision::complex64});
  for (const double error : {result.state_error, result.value_error.value(), result.gradient_error.value()}) {
    EXPECT_GT(error, 1e-12);
    EXPECT_LE(error, result.max_error);
  }
  EXPECT_LT(result.max_error, 1e-5);
}

TEST(Verify, RefusesAtOnceWhatTheHostCannotHold) {
  EXPECT_TRUE(
      fails_with(ErrorKind::out_of_memory, "50 qubits needs 32 PiB", [] { return verify(Circuit(50)); }));
}

TEST(Verify, ANanIsNeverASmallDifference) {
  const std::vector<double> expected = {1, 2, 3};
  EXPECT_EQ(detail::largest_difference(std::vector<double>{1, 4, 2}, expected), 2);
  EXPECT_EQ(detail::largest_difference(std::vector<double>{1, NAN, 3}, expected), INFINITY);
}

}  // namespace
}  // namespace ketwarp::test
