#include <ketwarp/operations.hpp>

#include <limits>
#include <numbers>
#include <thread>

#include <ketwarp/transforms.hpp>

#include "tests/linalg/on_each_device.hpp"
#include "tests/linalg/samples.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test::samples {
namespace {

using namespace linalg;

class OperationsTest : public OnEachDevice {
 protected:
  static Array sample(const Extents& shape, DType dtype = DType::complex128,
                      Layout layout = Layout::row_major) {
    return random_array(shape, dtype, device(), layout);
  }
  static Array vector_of(std::vector<Complex> values) {
    return Array::wrap(values.data(), {std::ssize(values)}, DType::complex128).to(device()).copy();
  }
};
KETWARP_ON_EACH_DEVICE(OperationsTest);

// Coefficient by coefficient, and so not by the routine that the CPU's product stands on.
Matrix product(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }

TEST_P(OperationsTest, ArithmeticAgreesWithEigen) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    const Array a = sample({5, 7}, dtype, layout);
    const Array b = sample({5, 7}, dtype, Layout::padded_columns);
    const Matrix x = to_matrix(a);
    const Matrix y = to_matrix(b);
    EXPECT_TRUE(matches(add(a, b), x + y));
    EXPECT_TRUE(matches(subtract(a, b), x - y));
    EXPECT_TRUE(matches(hadamard_product(a, b), x.cwiseProduct(y)));
    EXPECT_TRUE(matches(divide(a, b), x.cwiseQuotient(y)));
    EXPECT_TRUE(matches(scale(a, {2, -3}), Complex(2, -3) * x));
    EXPECT_TRUE(matches(negate(a), -x));
    EXPECT_TRUE(matches(conjugate(a), x.conjugate()));
    EXPECT_TRUE(matches(adjoint(a), x.adjoint()));
    const Complex alpha(0.5, is_complex(dtype) ? -2 : 0);
    add_scaled(a, alpha, b);
    scale_in_place(a, alpha);
    EXPECT_TRUE(matches(a, alpha * (x + alpha * y)));
  });
}

TEST_P(OperationsTest, MixedTypesGiveTheNarrowestThatHoldsBoth) {
  const Array a = sample({3, 3}, DType::complex64);
  const Array b = sample({3, 3}, DType::float64);
  const Array c = sample({3, 3}, DType::float32);
  EXPECT_EQ(add(a, b).dtype(), DType::complex128);
  EXPECT_EQ(add(a, c).dtype(), DType::complex64);
  EXPECT_EQ(matmul(b, c).dtype(), DType::float64);
  EXPECT_EQ(scale(c, 2).dtype(), DType::float32);
  EXPECT_TRUE(matches(add(a, b), to_matrix(a) + to_matrix(b)));
  EXPECT_TRUE(matches(matmul(a, b), product(to_matrix(a), to_matrix(b))));
}

TEST_P(OperationsTest, SumsAgreeWithEigen) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    const Array a = sample({191, 191}, dtype, layout);  // Enough for threads, and no whole number of blocks.
    const Array b = sample({191, 191}, dtype);
    const Matrix x = to_matrix(a);
    EXPECT_LT(std::abs(inner_product(a, b) - x.conjugate().cwiseProduct(to_matrix(b)).sum()), 1e-10);
    EXPECT_LT(std::abs(trace(a) - x.trace()), 1e-12);
    EXPECT_NEAR(norm(a), x.norm(), 1e-11);
    EXPECT_NEAR(sum_norm(a), x.cwiseAbs().sum(), 1e-8);
    EXPECT_NEAR(max_norm(a), x.cwiseAbs().maxCoeff(), 1e-15);
  });
}

TEST_P(OperationsTest, EveryElementOfALongVectorIsVisitedOnce) {
  constexpr std::int64_t kLength = (1 << 24) + 1001;  // More than one round of the largest grid.
  const Array y = Array::zeros({kLength}, DType::float32, device());
  const Array one = Array::identity(1, DType::float32, device());
  add_scaled(y, 2, Array::wrap(one.data(), {kLength}, DType::float32, device(), {0}));
  EXPECT_EQ(inner_product(y, y), Complex(4.0 * kLength));
}

TEST_P(OperationsTest, ExtremeValuesNeitherOverflowNorHide) {
  EXPECT_DOUBLE_EQ(norm(vector_of({3e200, {0, 4e200}})), 5e200);
  EXPECT_DOUBLE_EQ(norm(vector_of({3e-200, {0, 4e-200}})), 5e-200);
  EXPECT_EQ(norm(vector_of({0, 0})), 0);
  EXPECT_TRUE(
      matches(divide(vector_of({{2e300, 2e300}}), vector_of({{0, 1e300}})), Matrix::Constant(1, 1, {2, -2})));
  const Array with_nan = vector_of({1, std::numeric_limits<double>::quiet_NaN(), 3, 2});
  EXPECT_TRUE(std::isnan(norm(with_nan)));
  EXPECT_TRUE(std::isnan(max_norm(with_nan)));
  EXPECT_FALSE(is_diagonal(with_nan.reshape({2, 2}), 10));
}

TEST_P(OperationsTest, ProductsTakeEveryPairOfLayouts) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    const Array a = sample({4, 6}, dtype, layout);
    for (const Layout other : kLayouts) {
      const Array b = sample({6, 5}, dtype, other);
      const Matrix expected = product(to_matrix(a), to_matrix(b));
      EXPECT_TRUE(matches(matmul(a, b), expected));
      const Array out = laid_out({4, 5}, dtype, device(), other);
      matmul(a, b, out);
      EXPECT_TRUE(matches(out, expected));
    }
    const Array v = sample({6}, dtype, layout);
    const Matrix column = to_matrix(v);
    EXPECT_TRUE(matches(matmul(a, v), product(to_matrix(a), column)));
    EXPECT_TRUE(matches(matmul(v, a.transposed()), product(to_matrix(a), column)));
    EXPECT_TRUE(matches(matmul(v, v).reshape({1}), product(column.transpose(), column)));
  });
}

TEST_P(OperationsTest, ProductsSpanTilesAndCopyNoPaddedOperand) {
  const Array a = sample({131, 300}, DType::complex128, Layout::padded);
  const Array b = sample({300, 140}, DType::complex128, Layout::padded_columns);
  const std::uint64_t before = pool_statistics(device()).allocations;
  const Array results[] = {matmul(a, b), gram(a), gram(b)};
  EXPECT_EQ(pool_statistics(device()).allocations, before + 3);
  EXPECT_TRUE(matches(results[0], product(to_matrix(a), to_matrix(b))));
  EXPECT_TRUE(matches(results[1], product(to_matrix(a), to_matrix(a).adjoint())));
  EXPECT_TRUE(matches(results[2], product(to_matrix(b), to_matrix(b).adjoint())));
}

TEST_P(OperationsTest, BatchesMultiplyMemberByMember) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    for (const std::int64_t outer : {1, 2}) {
      const Array a = sample({outer, 3, 4, 5}, dtype, layout);
      const Array b = sample({outer, 3, 5, 2}, dtype, Layout::column_major);
      const Array shared = sample({2, 4}, dtype, layout);
      const Array v = sample({5}, dtype);
      const Array results[] = {matmul(a, b), matmul(shared, a), matmul(a, v), gram(a)};
      for (int i = 0; i < 3 * outer; ++i) {
        const auto member = [&](const Array& batch) { return batch.at(0, i / 3).at(0, i % 3); };
        const Matrix x = to_matrix(member(a));
        EXPECT_TRUE(matches(member(results[0]), product(x, to_matrix(member(b)))));
        EXPECT_TRUE(matches(member(results[1]), product(to_matrix(shared), x)));
        EXPECT_TRUE(matches(member(results[2]), product(x, to_matrix(v))));
        EXPECT_TRUE(matches(member(results[3]), product(x, x.adjoint())));
      }
    }
  });
}

TEST_P(OperationsTest, GramMatricesAreExactlyHermitian) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    for (const Extents& shape : {Extents{5, 3}, {1, 4}, {4, 1}, {3, 3 * 4096 + 2}}) {
      const Array a = sample(shape, dtype, layout);
      const Array result = gram(a);
      EXPECT_TRUE(matches(result, product(to_matrix(a), to_matrix(a).adjoint())));
      EXPECT_TRUE(is_hermitian(result, 0));
    }
  });
}

TEST_P(OperationsTest, OuterAndKroneckerProducts) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    const Array a = sample({2, 3}, dtype, layout);
    const Array b = sample({4, 5}, dtype, layout);
    const Matrix x = to_matrix(a);
    const Matrix y = to_matrix(b);
    Matrix expected(8, 15);
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 15; ++j) expected(i, j) = x(i / 4, j / 5) * y(i % 4, j % 5);
    EXPECT_TRUE(matches(kronecker_product(a, b), expected));
    EXPECT_TRUE(matches(kronecker_product(a.at(1, 0), b.at(1, 0)), expected.col(0)));
    EXPECT_TRUE(matches(outer_product(a.at(1, 0), b.at(1, 0)), product(x.col(0), y.col(0).adjoint())));
  });
}

TEST_P(OperationsTest, PredicatesHeedTheirTolerance) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    Matrix reflection(2, 2);
    const Complex corner = is_complex(dtype) ? Complex(0, 0.8) : 0.8;
    reflection << 0.6, corner, std::conj(corner), -0.6;
    const Array a = from_matrix(reflection, dtype, device(), layout);
    EXPECT_TRUE(is_hermitian(a) && is_unitary(a) && is_diagonal(a, 0.81));
    EXPECT_FALSE(is_diagonal(a, 0.79));
    scale_in_place(a.at(0, 0), 1.01);
    EXPECT_FALSE(is_hermitian(a) || is_unitary(a));
    EXPECT_TRUE(is_hermitian(a, 0.009) && is_unitary(a, 0.021));
  });
  const Array wide = Array::identity(4, DType::complex128, device()).slice(0, 0, 3);
  EXPECT_TRUE(is_diagonal(wide));
  EXPECT_FALSE(is_hermitian(wide) || is_unitary(wide));
  EXPECT_FALSE(is_hermitian(scale(wide.slice(1, 0, 3), {0, 1})));
}

TEST_P(OperationsTest, OperandsMayOverlapTheOutput) {
  const Array a = sample({40, 40});
  Matrix x = to_matrix(a);
  add_scaled(a, 2, a.transposed());
  x += Matrix(2 * x.transpose());
  EXPECT_TRUE(matches(a, x));
  matmul(a, a, a);
  EXPECT_TRUE(matches(a, product(x, x)));

  const Array v = sample({12});
  const Matrix spectrum = to_matrix(fft(v.slice(0, 0, 8)));
  fft(v.slice(0, 0, 8), 0, v.slice(0, 3, 11));
  EXPECT_TRUE(matches(v.slice(0, 3, 11), spectrum));
}

TEST_P(OperationsTest, EmptyArraysGiveDefinedResults) {
  const Array none = sample({3, 0});
  EXPECT_TRUE(matches(matmul(none, none.transposed()), Matrix::Zero(3, 3)));
  EXPECT_TRUE(matches(gram(none), Matrix::Zero(3, 3)));
  EXPECT_EQ(matmul(none.transposed(), none).shape(), Extents({0, 0}));
  EXPECT_EQ(kronecker_product(none, none).shape(), Extents({9, 0}));
  for (const Array& same : {add(none, none), fft(none), inverse_fft(none, 0), inverse_dct(none)}) {
    EXPECT_EQ(same.shape(), none.shape());
  }
  EXPECT_EQ(norm(none), 0);
  EXPECT_EQ(trace(sample({0, 0})), Complex());
  EXPECT_TRUE(is_unitary(sample({0, 0})));
}

TEST_P(OperationsTest, WrongOperandsAreRefusedAndTheDeviceStaysUsable) {
  const Array a = sample({2, 3});
  EXPECT_TRUE(fails_with(kInvalid, "(2, 3) and (3, 2) differ", [&] { return add(a, a.transposed()); }));
  EXPECT_TRUE(fails_with(kInvalid, "inner extents", [&] { return matmul(a, a); }));
  EXPECT_TRUE(fails_with(kInvalid, "batches", [&] { return matmul(sample({2, 1, 1}), sample({3, 1, 1})); }));
  EXPECT_TRUE(fails_with(kInvalid, "the output is", [&] { matmul(a, a.transposed(), a); }));
  EXPECT_TRUE(fails_with(kInvalid, "square", [&] { return trace(a); }));
  EXPECT_TRUE(fails_with(kInvalid, "vectors", [&] { return outer_product(a, a); }));
  EXPECT_TRUE(fails_with(kInvalid, "tolerance", [&] { return is_unitary(a, -1); }));
  EXPECT_TRUE(fails_with(kInvalid, "no axis 2", [&] { return fft(a, 2); }));
  EXPECT_TRUE(fails_with(kInvalid, "complex result", [&] { add_scaled(a.as(DType::float64), 1, a); }));
  EXPECT_TRUE(fails_with(kInvalid, "default-constructed", [] { return negate(Array()); }));
  const Array long_vector = Array::wrap(a.data(), {1 << 21}, a.dtype(), device(), {0});
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "64 TiB",
                         [&] { return outer_product(long_vector, long_vector); }));
  EXPECT_TRUE(fails_with(kInvalid, "stride 0", [&] { scale_in_place(long_vector, 2); }));
  if (device().is_gpu()) {
    EXPECT_TRUE(fails_with(kInvalid, "gpu:0 and cpu", [&] { return add(a, a.to(Device::cpu())); }));
  }
  EXPECT_TRUE(matches(negate(a), -to_matrix(a)));
}

TEST_P(OperationsTest, AMillionTemporariesLeaveThePeakFlat) {
  const Array a = sample({4});
  static_cast<void>(negate(a));
  const PoolStatistics before = pool_statistics(device());
  for (int i = 0; i < 1'000'000; ++i) {
    // A launch each time would take a GPU ten seconds.
    const Array temporary = i % 100 == 0 ? negate(a) : Array::empty({4}, a.dtype(), device());
  }
  const PoolStatistics after = pool_statistics(device());
  EXPECT_EQ(after.allocations, before.allocations + 1'000'000);
  EXPECT_EQ(after.bytes_in_use, before.bytes_in_use);
  EXPECT_EQ(after.peak_bytes, before.peak_bytes);
}

TEST_P(OperationsTest, ThreadsMayShareADevice) {
  const Array a = sample({24, 24});
  const auto compute = [&] { return inner_product(fft(a), matmul(a, a)); };
  const Complex expected = compute();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 25; ++round) EXPECT_LT(std::abs(compute() - expected), 1e-10);
    });
  }
}

// The matrices of the transforms, from their definitions.
struct Definitions {
  explicit Definitions(std::int64_t n) : fourier(n, n), cosine_two(n, n), cosine_three(n, n) {
    const auto angle = [&](std::int64_t quarters) {
      return std::numbers::pi * static_cast<double>(quarters % (4 * n)) / static_cast<double>(2 * n);
    };
    for (std::int64_t k = 0; k < n; ++k) {
      for (std::int64_t j = 0; j < n; ++j) {
        fourier(k, j) = std::polar(1.0, -angle(4 * j * k));
        cosine_two(k, j) = 2 * std::cos(angle(k * (2 * j + 1)));
        cosine_three(k, j) = j == 0 ? 1 : 2 * std::cos(angle(j * (2 * k + 1)));
      }
    }
  }
  Matrix fourier;
  Matrix cosine_two;
  Matrix cosine_three;
};

TEST_P(OperationsTest, TransformsFollowTheirDefinitionsAndInvert) {
  for (const std::int64_t n : {1, 2, 16, 21, 37}) {
    const Definitions definitions(n);
    for_each_type_and_layout([&](DType dtype, Layout layout) {
      const Array a = sample({n, 3}, dtype, layout);
      const Matrix x = to_matrix(a);
      EXPECT_TRUE(matches(fft(a, 0), product(definitions.fourier, x)));
      EXPECT_TRUE(matches(fft(a.transposed()).transposed(), product(definitions.fourier, x)));
      EXPECT_TRUE(matches(dct(a, DctType::two, 0), product(definitions.cosine_two, x)));
      EXPECT_TRUE(
          matches(dct(a.transposed(), DctType::three).transposed(), product(definitions.cosine_three, x)));
      EXPECT_TRUE(matches(inverse_fft(fft(a, 0), 0), x));
      for (const DctType type : {DctType::two, DctType::three}) {
        EXPECT_TRUE(matches(inverse_dct(dct(a, type, 0), type, 0), x));
      }
      EXPECT_TRUE(matches(a, x)) << "the input has changed";
    });
  }
}

TEST_P(OperationsTest, TransformsRunAlongAMiddleAxisAndInPlace) {
  const Array a = sample({2, 21, 3});
  const Matrix expected = product(Definitions(21).fourier, to_matrix(a.at(0, 1)));
  fft(a, 1, a);
  EXPECT_TRUE(matches(a.at(0, 1), expected));
}

TEST_P(OperationsTest, ALargePrimeLengthIsQuickAndAccurate) {
  constexpr std::int64_t kPrime = 100'003;
  const Array a = Array::zeros({2, kPrime}, DType::complex128, device());
  a.at(1, 5).assign(vector_of({1, 1}));
  Matrix expected(kPrime, 1);
  for (std::int64_t k = 0; k < kPrime; ++k) {
    expected(k, 0) = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(5 * k % kPrime) / kPrime);
  }
  EXPECT_TRUE(matches(fft(a).at(0, 1), expected));
  trim_pool(device());  // Drops the plan, which must then be made again.
  EXPECT_TRUE(matches(fft(a).at(0, 0), expected));
}

}  // namespace
}  // namespace ketwarp::test::samples
