#include <ketwarp/decompositions.hpp>

#include <cmath>

#include "tests/linalg/solvers/plain.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test::solvers {
namespace {

using namespace linalg;
using enum MatrixStatus;

// The last is singular but for rounding: its LU has no zero pivot.
std::vector<Plain> singular_matrices() {
  return {tabulate(3, 3, [](int i, int j) { return i + j; }),
          tabulate(3, 3, [](int, int j) { return j == 0 ? 1 : 0; }),
          {3, 3, {.1, .2, .3, .4, .5, .6, .7, .8, .9}}};
}

Plain with_nan(Plain a) {
  a.entries.back() = NAN;
  return a;
}

using LinearSystems = SolverTest;
KETWARP_ON_EACH_DEVICE(LinearSystems);
using Batches = SolverTest;
KETWARP_ON_EACH_DEVICE(Batches);

TEST_P(LinearSystems, SolveAndInverseRebuildTheRightHandSide) {
  for_each_type_and_view([&] {
    for (const int order : {0, 1, 3, 45}) {
      const Plain a = well_conditioned(order);
      EXPECT_TRUE(is_near(a * read(inverse(place(a))), eye(order), tolerance()));
      for (const int sides : {0, 4}) {
        const Plain b = random(order, sides);
        EXPECT_TRUE(is_near(a * read(solve(place(a), place(b))), b, tolerance()));
      }
      const Plain b = random(order, 1);
      const Array x = solve(place(a), place(b).at(1, 0));
      EXPECT_EQ(x.rank(), 1);
      EXPECT_TRUE(is_near(a * read(x), b, tolerance()));
    }
  });
}

TEST_P(LinearSystems, SingularMatricesAreRefusedButIllConditionedOnesAreNot) {
  for_each_type([&] {
    for (const Plain& a : singular_matrices()) {
      EXPECT_TRUE(fails_with(ErrorKind::numerical, "singular", [&] { return inverse(place(a)); }));
      EXPECT_TRUE(
          fails_with(ErrorKind::numerical, "singular", [&] { return solve(place(a), place(eye(3))); }));
    }
    const double small = is_single() ? 0x1p-18 : 0x1p-46;
    EXPECT_TRUE(is_near(read(inverse(place({2, 2, {1, 1, 0, small}}))), {2, 2, {1, -1 / small, 0, 1 / small}},
                        tolerance()));
  });
}

TEST_P(LinearSystems, TheRightHandSideMustMatch) {
  const Array a = place(eye(3));
  const auto refuses = [&](const Array& b, const char* words) {
    return fails_with(ErrorKind::invalid_input, words, [&] { return solve(a, b); });
  };
  EXPECT_TRUE(refuses(place(eye(2)), "shape (2, 2) does not fit"));
  EXPECT_TRUE(refuses(Array(), "does not fit"));
  EXPECT_TRUE(refuses(a.as(DType::float32), "float32"));
  EXPECT_TRUE(refuses(place(with_nan(eye(3))), "NaN"));
  if (device().is_gpu()) {
    EXPECT_TRUE(refuses(a.to(Device::cpu()), "on cpu"));
  }
}

TEST_P(Batches, ASingularMatrixDoesNotSpoilItsNeighbours) {
  for_each_type_and_view([&] {
    std::vector<Plain> matrices = singular_matrices();
    matrices.insert(matrices.begin() + 1, well_conditioned(3));
    matrices.push_back(with_nan(eye(3)));
    matrices.push_back(well_conditioned(3));
    const BatchedSolution inverses = inverse_batched(place_batch(matrices));
    ASSERT_EQ(inverses.status, (std::vector{singular, ok, singular, singular, not_finite, ok}));
    for (const int i : {1, 5})
      EXPECT_TRUE(is_near(matrices[i] * read(inverses.x.at(0, i)), eye(3), tolerance()));
    for (const int i : {0, 2, 3, 4}) EXPECT_TRUE(is_all_nan(inverses.x.at(0, i)));
  });
}

// cuBLAS's matinvBatched stops at order 32, and large matrices go to cuSOLVER one by one.
TEST_P(Batches, SolveAndInverseTakeAnyOrder) {
  for_each_type([&] {
    for (const int order : {1, 32, 33, 257}) {
      const std::vector<Plain> a = {well_conditioned(order), 0 * eye(order), eye(order),
                                    well_conditioned(order)};
      const Plain side = random(order, 1);
      const Array b = place_batch({side, side, with_nan(side), side}).at(2, 0);
      const BatchedSolution solutions = solve_batched(place_batch(a), b);
      const BatchedSolution inverses = inverse_batched(place_batch(a));
      EXPECT_EQ(solutions.status, (std::vector{ok, singular, not_finite, ok}));
      EXPECT_EQ(inverses.status, (std::vector{ok, singular, ok, ok}));
      for (const int i : {0, 3}) {
        EXPECT_TRUE(is_near(a[i] * read(solutions.x.at(0, i)), side, tolerance()));
        EXPECT_TRUE(is_near(a[i] * (read(inverses.x.at(0, i)) * side), side, tolerance()));
      }
    }
  });
}

TEST_P(Batches, EighReportsEachMatrix) {
  for_each_type_and_view([&] {
    for (const int order : {1, 4, 33}) {
      const std::vector<Plain> a = {hermitian(order), with_nan(eye(order)), 0 * eye(order), hermitian(order)};
      const BatchedEigensystem systems = eigh_batched(place_batch(a));
      EXPECT_EQ(systems.status, (std::vector{ok, not_finite, ok, ok}));
      for (const int i : {0, 2, 3})
        expect_eigensystem(a[i], systems.values.at(0, i), systems.vectors.at(0, i));
      EXPECT_TRUE(is_all_nan(systems.values.at(0, 1)) && is_all_nan(systems.vectors.at(0, 1)));
    }
  });
}

TEST_P(Batches, SvdReportsEachMatrix) {
  for_each_type([&] {
    for (const auto& [rows, columns] :
         {std::pair(1, 1), {3, 3}, {6, 4}, {4, 6}, {32, 32}, {33, 20}, {5, 40}}) {
      const std::vector<Plain> a = {random(rows, columns), with_nan(random(rows, columns)),
                                    0 * random(rows, columns), random(rows, 1) * random(1, columns)};
      for (const Basis basis : {Basis::thin, Basis::full}) {
        const BatchedSvd factors = svd_batched(place_batch(a), basis);
        EXPECT_EQ(factors.status, (std::vector{ok, not_finite, ok, ok}));
        for (const int i : {0, 2, 3}) {
          expect_svd(a[i], factors.u.at(0, i), factors.s.at(0, i), factors.vh.at(0, i), basis == Basis::full);
        }
        EXPECT_TRUE(is_all_nan(factors.u.at(0, 1)) && is_all_nan(factors.s.at(0, 1)));
      }
    }
  });
}

TEST_P(Batches, MayBeEmptyOrLongerThanOneLibraryCallTakes) {
  constexpr int kCount = 40000;
  std::vector<Plain> a(kCount);
  for (Plain& matrix : a) matrix = hermitian(2);
  const Array batch = place_batch(a);
  const BatchedSolution inverses = inverse_batched(batch);
  const BatchedEigensystem systems = eigh_batched(batch);
  const BatchedSvd factors = svd_batched(batch);
  for (const int i : {0, 1024, 32768, kCount - 1}) {
    EXPECT_TRUE(is_near(a[i] * read(inverses.x.at(0, i)), eye(2), tolerance()));
    expect_eigensystem(a[i], systems.values.at(0, i), systems.vectors.at(0, i));
    expect_svd(a[i], factors.u.at(0, i), factors.s.at(0, i), factors.vh.at(0, i), false);
  }
  const Array none = batch.slice(0, 0, 0);
  EXPECT_EQ(inverse_batched(none).x.shape(), none.shape());
  EXPECT_EQ(eigh_batched(none).vectors.shape(), none.shape());
  EXPECT_EQ(svd_batched(none).u.shape(), none.shape());
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "needs a batch", [&] { return eigh_batched(batch.at(0, 0)); }));
}

}  // namespace
}  // namespace ketwarp::test::solvers
