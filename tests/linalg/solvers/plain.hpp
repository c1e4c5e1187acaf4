// Matrices in plain loops, which share no code with the library, and the fixture of the solvers' tests.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include <ketwarp/array.hpp>

#include "tests/linalg/on_each_device.hpp"

namespace ketwarp::test::solvers {

using Complex = std::complex<double>;

struct Plain {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<Complex> entries;  // Row-major.

  Complex operator()(std::int64_t i, std::int64_t j) const { return entries[i * columns + j]; }
};

Plain tabulate(std::int64_t rows, std::int64_t columns, const std::function<Complex(int, int)>& entry);
Plain eye(std::int64_t order);
Plain operator*(const Plain& a, const Plain& b);
Plain operator*(double factor, const Plain& a);
Plain dagger(const Plain& a);
// With the column `values` on its diagonal.
Plain diagonal_matrix(const Plain& values, std::int64_t rows, std::int64_t columns);
// A vector becomes a column.
Plain read(const Array& a);
bool is_all_nan(const Array& a);

// Whether the shapes agree and the Frobenius distance is at most `tolerance` times the norm of `expected`.
::testing::AssertionResult is_near(const Plain& actual, const Plain& expected, double tolerance);
bool is_upper_triangular(const Plain& a);

// Sets dtype() to each type in turn.
class SolverTest : public OnEachDevice {
 protected:
  void for_each_type(const std::function<void()>& check);
  // Also makes place() give each kind of view in turn, and checks that no input changed.
  void for_each_type_and_view(const std::function<void()>& check);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] bool is_single() const { return dtype_ == DType::float32 || dtype_ == DType::complex64; }
  // For matrices of order up to about 100.
  [[nodiscard]] double tolerance() const { return is_single() ? 1e-4 : 5e-13; }

  // Real if dtype() is, and exact in single precision.
  Plain random(std::int64_t rows, std::int64_t columns);
  Plain hermitian(std::int64_t order);
  Plain well_conditioned(std::int64_t order);
  Plain unitary(std::int64_t order);

  Array place(const Plain& a);
  Array place_batch(const std::vector<Plain>& matrices);

  void expect_eigensystem(const Plain& a, const Array& values, const Array& vectors) const;
  void expect_svd(const Plain& a, const Array& u, const Array& s, const Array& vh, bool full) const;

 private:
  enum class View : std::uint8_t { row_major, column_major, padded_and_reversed };

  DType dtype_ = DType::complex128;
  View view_ = View::row_major;
  std::mt19937 random_;
  std::vector<std::pair<Array, Plain>> inputs_;
};

}  // namespace ketwarp::test::solvers
