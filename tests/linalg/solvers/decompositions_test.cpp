#include <ketwarp/decompositions.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/linalg/solvers/plain.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test::solvers {
namespace {

using namespace linalg;

constexpr std::array<std::pair<int, int>, 10> kShapes = {
    {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {5, 1}, {7, 4}, {4, 7}, {35, 35}, {70, 6}, {6, 70}}};

using Decompositions = SolverTest;
KETWARP_ON_EACH_DEVICE(Decompositions);

TEST_P(Decompositions, LuRebuildsItsInput) {
  for_each_type_and_view([&] {
    std::vector<Plain> inputs = {tabulate(3, 3, [](int, int j) { return j == 0 ? 1 : 0; })};
    for (const auto& [rows, columns] : kShapes) inputs.push_back(random(rows, columns));
    for (const Plain& a : inputs) {
      const Lu factors = lu(place(a));
      const Plain p = read(factors.p);
      const Plain l = read(factors.l);
      EXPECT_TRUE(is_near(p * l * read(factors.u), a, tolerance()));
      EXPECT_TRUE(is_near(p * dagger(p), eye(a.rows), 0));
      EXPECT_TRUE(is_upper_triangular(read(factors.u)) && is_upper_triangular(dagger(l)));
      for (int i = 0; i < l.columns; ++i) EXPECT_EQ(l(i, i), 1.0);
    }
  });
}

TEST_P(Decompositions, QrRebuildsItsInput) {
  for_each_type_and_view([&] {
    for (const auto& [rows, columns] : kShapes) {
      for (const Basis basis : {Basis::thin, Basis::full}) {
        const Plain a = random(rows, columns);
        const Qr factors = qr(place(a), basis);
        const Plain q = read(factors.q);
        EXPECT_TRUE(is_near(q * read(factors.r), a, tolerance()));
        EXPECT_TRUE(
            is_near(dagger(q) * q, eye(basis == Basis::full ? rows : std::min(rows, columns)), tolerance()));
        EXPECT_TRUE(is_upper_triangular(read(factors.r)));
      }
    }
  });
}

TEST_P(Decompositions, CholeskyRebuildsADefiniteMatrixAndRefusesOthers) {
  for_each_type_and_view([&] {
    for (const int order : {0, 1, 6, 40}) {
      const Plain root = well_conditioned(order);
      const Plain a = root * dagger(root);
      const Plain l = read(cholesky(place(a)));
      EXPECT_TRUE(is_near(l * dagger(l), a, tolerance()));
      EXPECT_TRUE(is_upper_triangular(dagger(l)));
    }
    EXPECT_TRUE(fails_with(ErrorKind::numerical, "not positive definite",
                           [&] { return cholesky(place({2, 2, {1, 2, 2, 1}})); }));
  });
}

TEST_P(Decompositions, EighUsesTheLowerTriangle) {
  for_each_type_and_view([&] {
    for (const int order : {0, 1, 2, 9, 50}) {
      const Plain a = hermitian(order);
      const Array lower = place(tabulate(order, order, [&](int i, int j) { return i >= j ? a(i, j) : 7; }));
      const Eigensystem system = eigh(lower);
      expect_eigensystem(a, system.values, system.vectors);
      EXPECT_TRUE(is_near(read(eigvalsh(lower)), read(system.values), tolerance()));
    }
  });
}

TEST_P(Decompositions, EigFindsUnitEigenvectors) {
  for_each_type_and_view([&] {
    for (const int order : {0, 1, 5, 30}) {
      const Plain a = random(order, order);
      const Eigensystem system = eig(place(a));
      const Plain v = read(system.vectors);
      EXPECT_TRUE(is_near(v * diagonal_matrix(read(system.values), order, order), a * v, tolerance()));
      const Plain overlaps = dagger(v) * v;
      for (int i = 0; i < order; ++i) EXPECT_NEAR(overlaps(i, i).real(), 1, tolerance());
    }
    Plain turn = read(eigvals(place({2, 2, {0, -3, 3, 0}})));
    std::ranges::sort(turn.entries, {}, [](Complex value) { return value.imag(); });
    EXPECT_TRUE(is_near(turn, {2, 1, {{0, -3}, {0, 3}}}, tolerance()));
  });
}

TEST_P(Decompositions, EigTakesJordanChainsInAnyOrder) {
  for_each_type([&] {
    constexpr int kOrder = 40;
    // Up a ladder, down it, and with its rungs shuffled.
    for (const int stride : {1, kOrder - 1, 7}) {
      for (const double eigenvalue : {0.0, 2.0}) {
        const Plain a = tabulate(kOrder, kOrder, [&](int i, int j) {
          const int rung = i * stride % kOrder;
          if (i == j) return eigenvalue;
          return j * stride % kOrder == rung + 1 ? std::sqrt(rung + 1.0) : 0.0;
        });
        const Eigensystem system = eig(place(a));
        for (const Plain& values : {read(system.values), read(eigvals(place(a)))}) {
          for (const Complex value : values.entries)
            EXPECT_LE(std::abs(value - eigenvalue), tolerance()) << stride;
        }
        const Plain v = read(system.vectors);
        const Plain product = a * v;
        for (std::size_t k = 0; k < v.entries.size(); ++k)
          EXPECT_LE(std::abs(product.entries[k] - (eigenvalue * v.entries[k])), tolerance()) << stride;
        const Plain overlaps = dagger(v) * v;
        for (int i = 0; i < kOrder; ++i) EXPECT_NEAR(overlaps(i, i).real(), 1, tolerance());
      }
    }
  });
}

TEST_P(Decompositions, EigTakesRowsOfVeryDifferentSizes) {
  for_each_type([&] {
    Plain values = read(eigvals(place({2, 2, {1, 0x1p56, 0x1p-56, 1}})));
    std::ranges::sort(values.entries, {}, [](Complex value) { return value.real(); });
    EXPECT_TRUE(is_near(values, {2, 1, {0, 2}}, tolerance()));
  });
}

TEST_P(Decompositions, SvdRebuildsAnyShape) {
  for_each_type_and_view([&] {
    for (const auto& [rows, columns] : kShapes) {
      const Plain a = random(rows, columns);
      const Array input = place(a);
      for (const Basis basis : {Basis::thin, Basis::full}) {
        const Svd factors = svd(input, basis);
        expect_svd(a, factors.u, factors.s, factors.vh, basis == Basis::full);
      }
      EXPECT_TRUE(is_near(read(singular_values(input)), read(svd(input).s), tolerance()));
    }
  });
}

TEST_P(Decompositions, JacobiSvdRebuildsAnyShape) {
  for_each_type([&] {
    for (const auto& [rows, columns] : kShapes) {
      const Plain a = random(rows, columns);
      for (const Basis basis : {Basis::thin, Basis::full}) {
        const JacobiSvd result = svd_jacobi(place(a), {.basis = basis});
        EXPECT_TRUE(result.converged) << rows << " x " << columns;
        expect_svd(a, result.factors.u, result.factors.s, result.factors.vh, basis == Basis::full);
      }
    }
  });
}

TEST_P(Decompositions, JacobiSvdReportsItsProgress) {
  const Array a = place(random(80, 80));
  const JacobiSvd cut_short = svd_jacobi(a, {.max_sweeps = 1});
  const JacobiSvd loose = svd_jacobi(a, {.tolerance = 1e-2});
  const JacobiSvd tight = svd_jacobi(a);
  EXPECT_FALSE(cut_short.converged);
  EXPECT_EQ(cut_short.sweeps, 1);
  EXPECT_TRUE(loose.converged && tight.converged);
  EXPECT_LT(loose.sweeps, tight.sweeps);
  EXPECT_GT(cut_short.residual, loose.residual);
  EXPECT_LT(tight.residual, 1e-11);
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "1 sweep", [&] { return svd_jacobi(a, {.max_sweeps = 0}); }));
}

// cuSOLVER's gesvdj ruins the context if it is given no room for the vectors.
TEST_P(Decompositions, JacobiSvdGivesValuesOnlyAndLeavesTheDeviceUsable) {
  for_each_type([&] {
    const Array a = place({3, 2, {1, 2, 4, 5, 2, 1}});
    const Plain expected = {2, 1, {7.065283497082729, 1.040081297712078}};
    const JacobiSvd result = svd_jacobi(a, {.vectors = false});
    EXPECT_TRUE(is_near(read(result.factors.s), expected, tolerance()));
    EXPECT_EQ(result.factors.u.size() + result.factors.vh.size(), 0);
    EXPECT_TRUE(is_near(read(singular_values(a)), expected, tolerance()));
  });
}

TEST_P(Decompositions, EqualAndZeroValuesDoNoHarm) {
  for_each_type([&] {
    for (const int order : {16, 64}) {
      std::vector<Plain> inputs = {
          tabulate(order, order, [](int, int) { return 1; }),
          tabulate(order, order, [](int i, int j) { return j == i + 1 ? 1 : 0; }),
          tabulate(order, order, [](int i, int j) { return __builtin_parity(i & j & 0x1b) != 0 ? -1 : 1; })};
      for (const int rank : {0, 1, order / 2, order}) {
        const Plain values = tabulate(order, 1, [&](int i, int) { return i < rank ? 1 : 0; });
        inputs.push_back(unitary(order) * diagonal_matrix(values, order, order) * unitary(order));
      }
      for (const Plain& a : inputs) {
        const Svd factors = svd(place(a));
        expect_svd(a, factors.u, factors.s, factors.vh, false);
        const Plain density = a * dagger(a);
        const Eigensystem system = eigh(place(density));
        expect_eigensystem(density, system.values, system.vectors);
        if (order > 16) continue;
        const Svd swept = svd_jacobi(place(a)).factors;
        expect_svd(a, swept.u, swept.s, swept.vh, false);
      }
    }
  });
}

// Reflections of such a matrix leave remainders that shrink until their squares underflow.
TEST_P(Decompositions, VectorsOfAMatrixOfOnesAreOrthogonalAtEveryOrder) {
  for_each_type([&] {
    for (const int order : {5, 8, 11, 12, 13, 16, 24, 32, 33, 50}) {
      SCOPED_TRACE(order);
      const Plain ones = tabulate(order, order, [](int, int) { return 1; });
      const Array a = place(ones);
      const Eigensystem system = eigh(a);
      expect_eigensystem(ones, system.values, system.vectors);
      const Svd factors = svd(a);
      expect_svd(ones, factors.u, factors.s, factors.vh, false);
      const Plain q = read(qr(a).q);
      EXPECT_TRUE(is_near(dagger(q) * q, eye(order), tolerance()));

      const Array pair = Array::empty({2, order, order}, a.dtype(), a.device());
      for (const int member : {0, 1}) pair.at(0, member).assign(a);
      const BatchedEigensystem systems = eigh_batched(pair);
      expect_eigensystem(ones, systems.values.at(0, 1), systems.vectors.at(0, 1));
      const BatchedSvd batch = svd_batched(pair);
      expect_svd(ones, batch.u.at(0, 1), batch.s.at(0, 1), batch.vh.at(0, 1), false);
    }
  });
}

// The eigenvalues of A A^H, the quicker route, lose whatever lies below about 1e-8.
TEST_P(Decompositions, SingularValuesResolveWhatTheGramMatrixCannot) {
  const Plain values = tabulate(14, 1, [](int i, int) { return std::pow(10.0, -i); });
  const Array a = place(unitary(14) * diagonal_matrix(values, 14, 14) * unitary(14));
  EXPECT_TRUE(is_near(read(singular_values(a)), values, 4e-15));
}

TEST_P(Decompositions, SingularValuesOfVeryTallAndVeryWideMatrices) {
  // Four orthogonal columns of signs, mixed by a unitary, and two rows of zeros for a ragged last slab.
  constexpr int kRows = 1 << 19;
  const Plain values = {4, 1, {1, 0.5, 1e-9, 0}};
  const Plain signs = tabulate(4, 4, [](int i, int j) { return __builtin_parity(i & j) != 0 ? -1 : 1; });
  const Plain period = (1 / std::sqrt(kRows)) * signs * diagonal_matrix(values, 4, 4) * unitary(4);
  const Array a =
      place_batch({tabulate(kRows + 2, 4, [&](int i, int j) { return i < kRows ? period(i % 4, j) : 0; })});
  EXPECT_TRUE(is_near(read(singular_values(a.at(0, 0))), values, 1e-13));
  EXPECT_TRUE(is_near(read(singular_values(a.at(0, 0).transposed().copy())), values, 1e-13));
}

TEST_P(Decompositions, HugeAndTinyEntriesNeitherOverflowNorVanish) {
  for_each_type([&] {
    const double extreme = is_single() ? 1e30 : 1e290;
    for (const double size : {extreme, 1 / extreme}) {
      const Plain a = size * hermitian(6);
      const Svd factors = svd(place(a));
      expect_svd(a, factors.u, factors.s, factors.vh, false);
      const Eigensystem system = eigh(place(a));
      expect_eigensystem(a, system.values, system.vectors);
      const Plain regular = size * well_conditioned(6);
      EXPECT_TRUE(is_near(regular * read(inverse(place(regular))), eye(6), tolerance()));
    }
  });
}

TEST_P(Decompositions, BadInputIsRefusedAndTheDeviceStaysUsable) {
  using Call = std::function<void(const Array&)>;
  const std::vector<Call> of_squares = {inverse, cholesky, eigh, eigvalsh, eig, eigvals};
  std::vector<Call> all = {lu, singular_values, [](const Array& a) { return qr(a); },
                           [](const Array& a) { return svd(a); },
                           [](const Array& a) { return svd_jacobi(a); }};
  all.insert(all.end(), of_squares.begin(), of_squares.end());
  const auto refuses = [](const Call& call, const Array& a, ErrorKind kind, const char* words) {
    return fails_with(kind, words, [&] { call(a); });
  };
  const Array one = place(eye(1));
  const Array vast = Array::wrap(one.data(), {1 << 22, 1 << 22}, dtype(), device(), {0, 0});
  for (const Call& call : of_squares) {
    EXPECT_TRUE(refuses(call, place(random(2, 3)), ErrorKind::invalid_input,
                        "square matrix, but the shape is (2, 3)"));
  }
  for (const Call& call : all) {
    EXPECT_TRUE(refuses(call, place({2, 2, {1, 0, NAN, 1}}), ErrorKind::invalid_input, "NaN or infinite"));
    EXPECT_TRUE(
        refuses(call, place({2, 2, {1, 0, 0, INFINITY}}), ErrorKind::invalid_input, "NaN or infinite"));
    EXPECT_TRUE(refuses(call, one.at(0, 0), ErrorKind::invalid_input, "needs a matrix"));
    EXPECT_TRUE(refuses(call, Array(), ErrorKind::invalid_input, "needs a matrix"));
    EXPECT_TRUE(refuses(call, vast, ErrorKind::out_of_memory, ""));
    EXPECT_NO_THROW(call(place(eye(3))));
  }
}

}  // namespace
}  // namespace ketwarp::test::solvers
