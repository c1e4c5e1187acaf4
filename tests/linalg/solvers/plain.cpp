#include "tests/linalg/solvers/plain.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace ketwarp::test::solvers {

Plain tabulate(std::int64_t rows, std::int64_t columns, const std::function<Complex(int, int)>& entry) {
  Plain a = {rows, columns};
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) a.entries.push_back(entry(i, j));
  }
  return a;
}

Plain eye(std::int64_t order) {
  return tabulate(order, order, [](int i, int j) { return i == j ? 1 : 0; });
}

Plain operator*(const Plain& a, const Plain& b) {
  if (a.columns != b.rows) throw std::logic_error("the factors do not fit");
  return tabulate(a.rows, b.columns, [&](int i, int j) {
    Complex sum = 0;
    for (int k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
}

Plain operator*(double factor, const Plain& a) {
  return tabulate(a.rows, a.columns, [&](int i, int j) { return factor * a(i, j); });
}

Plain dagger(const Plain& a) {
  return tabulate(a.columns, a.rows, [&](int i, int j) { return std::conj(a(j, i)); });
}

Plain diagonal_matrix(const Plain& values, std::int64_t rows, std::int64_t columns) {
  return tabulate(rows, columns, [&](int i, int j) { return i == j ? values.entries.at(i) : 0; });
}

Plain read(const Array& a) {
  Plain plain = {a.extent(0), a.rank() == 1 ? 1 : a.extent(1), std::vector<Complex>(a.size())};
  a.as(DType::complex128).copy_to_host(std::as_writable_bytes(std::span(plain.entries)));
  return plain;
}

bool is_all_nan(const Array& a) {
  return std::ranges::all_of(read(a).entries, [](Complex entry) { return std::isnan(entry.real()); });
}

::testing::AssertionResult is_near(const Plain& actual, const Plain& expected, double tolerance) {
  if (actual.rows != expected.rows || actual.columns != expected.columns) {
    return ::testing::AssertionFailure() << "the shape is " << actual.rows << " x " << actual.columns;
  }
  double distance = 0;
  double size = 0;
  for (std::size_t i = 0; i < actual.entries.size(); ++i) {
    distance = std::hypot(distance, std::abs(actual.entries[i] - expected.entries[i]));
    size = std::hypot(size, std::abs(expected.entries[i]));
  }
  if (distance <= tolerance * size) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "off by " << distance << " in " << size << ", at " << actual.rows << " x " << actual.columns;
}

bool is_upper_triangular(const Plain& a) {
  return tabulate(a.rows, a.columns, [&](int i, int j) { return i > j ? 0 : a(i, j); }).entries == a.entries;
}

void SolverTest::for_each_type(const std::function<void()>& check) {
  for (const DType type : {DType::complex128, DType::complex64, DType::float64, DType::float32}) {
    SCOPED_TRACE(to_string(type));
    dtype_ = type;
    check();
  }
}

void SolverTest::for_each_type_and_view(const std::function<void()>& check) {
  for (const View view : {View::row_major, View::column_major, View::padded_and_reversed}) {
    SCOPED_TRACE("view " + std::to_string(static_cast<int>(view)));
    view_ = view;
    for_each_type(check);
  }
  for (const auto& [array, before] : inputs_) EXPECT_TRUE(is_near(read(array), before, 0));
}

Plain SolverTest::random(std::int64_t rows, std::int64_t columns) {
  const auto draw = [&] { return static_cast<double>(random_() >> 16) * 0x1p-15 - 1; };
  return tabulate(rows, columns, [&](int, int) { return Complex{draw(), is_complex(dtype_) ? draw() : 0}; });
}

Plain SolverTest::hermitian(std::int64_t order) {
  const Plain a = random(order, order);
  return tabulate(order, order, [&](int i, int j) { return a(i, j) + std::conj(a(j, i)); });
}

Plain SolverTest::well_conditioned(std::int64_t order) {
  const Plain a = random(order, order);
  // The large entries lie off the diagonal, so that rows must be swapped.
  return tabulate(order, order,
                  [&](int i, int j) { return a(i, j) + ((i + 1) % order == j ? 2.0 + order : 0); });
}

Plain SolverTest::unitary(std::int64_t order) {
  Plain product = eye(order);
  for (int reflection = 0; reflection < 3; ++reflection) {
    const Plain v = random(order, 1);
    const Plain image = (2 / (dagger(v) * v)(0, 0).real()) * product * v;
    product = tabulate(order, order,
                       [&](int i, int j) { return product(i, j) - image(i, 0) * std::conj(v(j, 0)); });
  }
  return product;
}

Array SolverTest::place(const Plain& a) {
  Array matrix = place_batch({a}).at(0, 0);
  inputs_.emplace_back(matrix, read(matrix));
  return matrix;
}

Array SolverTest::place_batch(const std::vector<Plain>& matrices) {
  const auto count = static_cast<std::int64_t>(matrices.size());
  const std::int64_t rows = matrices.front().rows;
  const std::int64_t columns = matrices.front().columns;
  std::vector<Complex> entries;
  for (const Plain& matrix : matrices)
    entries.insert(entries.end(), matrix.entries.begin(), matrix.entries.end());
  const Array host = Array::empty({count, rows, columns}, DType::complex128);
  host.copy_from_host(std::as_bytes(std::span(entries)));
  Array batch = Array::empty(host.shape(), dtype_, device());
  if (view_ == View::column_major)
    batch = Array::empty({count, columns, rows}, dtype_, device()).transposed();
  if (view_ == View::padded_and_reversed) {
    const Array padded = Array::zeros({count, rows + 2, 2 * columns + 1}, dtype_, device());
    batch = padded.slice(1, 1, rows + 1, -1).slice(2, 1, 2 * columns + 1, 2);
  }
  batch.assign(host);
  return batch;
}

void SolverTest::expect_eigensystem(const Plain& a, const Array& values, const Array& vectors) const {
  const Plain v = read(vectors);
  const Plain w = read(values);
  EXPECT_FALSE(is_complex(values.dtype()));
  EXPECT_TRUE(std::ranges::is_sorted(w.entries, {}, [](Complex value) { return value.real(); }));
  EXPECT_TRUE(is_near(dagger(v) * v, eye(a.rows), tolerance()));
  EXPECT_TRUE(is_near(v * diagonal_matrix(w, a.rows, a.rows) * dagger(v), a, tolerance()));
}

void SolverTest::expect_svd(const Plain& a, const Array& u, const Array& s, const Array& vh,
                            bool full) const {
  const std::int64_t smaller = std::min(a.rows, a.columns);
  const Plain left = read(u);
  const Plain right = read(vh);
  const Plain values = read(s);
  ASSERT_EQ(values.rows, smaller);
  EXPECT_FALSE(is_complex(s.dtype()));
  EXPECT_TRUE(std::ranges::is_sorted(values.entries, {}, [](Complex value) { return -value.real(); }));
  EXPECT_TRUE(smaller == 0 || values.entries.back().real() >= 0);
  EXPECT_TRUE(is_near(dagger(left) * left, eye(full ? a.rows : smaller), tolerance()));
  EXPECT_TRUE(is_near(right * dagger(right), eye(full ? a.columns : smaller), tolerance()));
  EXPECT_TRUE(is_near(left * diagonal_matrix(values, left.columns, right.rows) * right, a, tolerance()));
}

}  // namespace ketwarp::test::solvers
