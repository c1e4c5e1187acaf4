#include <ketwarp/matrix_functions.hpp>

#include <cmath>
#include <numbers>

#include "tests/linalg/solvers/plain.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test::solvers {
namespace {

using namespace linalg;

using MatrixFunctions = SolverTest;
KETWARP_ON_EACH_DEVICE(MatrixFunctions);

TEST_P(MatrixFunctions, ExpMatchesClosedForms) {
  for_each_type_and_view([&] {
    for (const double angle : {0.0, 0.25, 5.0, 100.0}) {
      const double c = std::cos(angle);
      const double s = std::sin(angle);
      const Array result = expm(place({2, 2, {0, -angle, angle, 0}}));
      EXPECT_EQ(result.dtype(), dtype());
      EXPECT_TRUE(is_near(read(result), {2, 2, {c, -s, s, c}}, tolerance()));
    }
    EXPECT_TRUE(is_near(read(expm(place({2, 2, {3, 1, 0, 3}}))), std::exp(3) * Plain{2, 2, {1, 1, 0, 1}},
                        tolerance()));
    EXPECT_TRUE(fails_with(ErrorKind::numerical, "overflows", [&] { return expm(place(800 * eye(2))); }));
  });
}

TEST_P(MatrixFunctions, LogAndSqrtInvertTheirFunctions) {
  for_each_type_and_view([&] {
    for (const int order : {0, 1, 4, 20}) {
      for (const Plain& a : {well_conditioned(order), hermitian(order)}) {
        const Plain root = read(sqrtm(place(a)));
        EXPECT_TRUE(is_near(root * root, a, tolerance()));
        EXPECT_TRUE(is_near(read(expm(logm(place(a)))), a, tolerance()));
      }
    }
  });
}

TEST_P(MatrixFunctions, LogAndSqrtTakeThePrincipalBranch) {
  for_each_type([&] {
    const Complex i(0, 1);
    const Complex half_turn = i * std::numbers::pi;
    EXPECT_TRUE(is_near(read(sqrtm(place(-4 * eye(2)))), {2, 2, {2.0 * i, 0, 0, 2.0 * i}}, tolerance()));
    EXPECT_TRUE(is_near(read(logm(place({2, 2, {-1, 1, 0, -1}}))), {2, 2, {half_turn, -1, 0, half_turn}},
                        tolerance()));
    const Plain small = 0.25 * random(6, 6);
    EXPECT_TRUE(is_near(read(logm(expm(place(small)))), small, tolerance()));
  });
}

TEST_P(MatrixFunctions, SingularMatricesHaveNoLogButMayHaveARoot) {
  for_each_type([&] {
    const Plain v = random(12, 1);
    const Plain pure = (1 / (dagger(v) * v)(0, 0).real()) * v * dagger(v);
    const Plain oblique = {3, 3, {0, 2, 6, 0, 1, 3, 0, 0, 0}};
    for (const Plain& projector : {pure, oblique}) {
      EXPECT_TRUE(is_near(read(sqrtm(place(projector))), projector, tolerance()));
      EXPECT_TRUE(fails_with(ErrorKind::numerical, "singular", [&] { return logm(place(projector)); }));
    }
    EXPECT_TRUE(
        fails_with(ErrorKind::numerical, "no principal", [&] { return sqrtm(place({2, 2, {0, 1, 0, 0}})); }));
  });
}

TEST_P(MatrixFunctions, NormAndConditionComeFromTheSingularValues) {
  for_each_type_and_view([&] {
    const Array a = place(unitary(5) * diagonal_matrix({3, 1, {2, 6, 1.5}}, 5, 3) * unitary(3));
    EXPECT_NEAR(spectral_norm(a), 6, tolerance());
    EXPECT_NEAR(condition_number(a.transposed()), 4, tolerance());
    EXPECT_EQ(condition_number(place(0 * eye(2))), INFINITY);
    EXPECT_EQ(condition_number(place(eye(0))), 1);
    EXPECT_EQ(spectral_norm(place(eye(0))), 0);
  });
}

TEST_P(MatrixFunctions, SemidefinitenessAllowsForRounding) {
  for_each_type([&] {
    const Plain thin = random(20, 3);
    const Array slightly_negative = place({2, 2, {1, 0, 0, -1e-3}});
    EXPECT_TRUE(is_positive_semidefinite(place(thin * dagger(thin))));
    EXPECT_TRUE(is_positive_semidefinite(place(0 * eye(3))));
    EXPECT_TRUE(is_positive_semidefinite(slightly_negative, 1e-2));
    EXPECT_FALSE(is_positive_semidefinite(slightly_negative));
    EXPECT_FALSE(is_positive_semidefinite(place({2, 2, {1, 1, 0, 1}})));
    EXPECT_FALSE(is_positive_semidefinite(place({1, 1, {NAN}})));
    EXPECT_FALSE(is_positive_semidefinite(place(thin)));
  });
}

TEST_P(MatrixFunctions, BadInputIsRefused) {
  for (const auto function : {expm, logm, sqrtm}) {
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, "square", [&] { return function(place(random(2, 3))); }));
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "NaN", [&] { return function(place({1, 1, {NAN}})); }));
  }
}

}  // namespace
}  // namespace ketwarp::test::solvers
