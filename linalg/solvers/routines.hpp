// What the decompositions need of a device. Everything else about them is the same on every device.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/decompositions.hpp>

namespace ketwarp::detail {

using linalg::Basis;
using linalg::MatrixStatus;

struct Magnitude {
  double largest = 0;  // Among the real and imaginary parts. Infinite if any of them is NaN.
  double sum_of_squares = 0;
};

enum class Triangle : std::uint8_t { upper, lower, unit_lower };

struct Pivots {
  std::vector<std::int64_t> swaps;  // Matrix after matrix, the row (from 0) that each step swapped in.
  std::vector<MatrixStatus> status;
};

// Each array is a batch as new_batch() lays it out, and has elements. Except for measure() and scale(), the
// entries are finite. A routine may overwrite `a`, and returns with its work done.
class Routines {
 public:
  virtual ~Routines() = default;

  // These two also take a batch of vectors. A factor of 0 clears even entries that are not finite.
  [[nodiscard]] virtual std::vector<Magnitude> measure(const Array& a) const = 0;
  virtual void scale(const Array& a, const std::vector<double>& factors) const = 0;
  // Clears the rest of each matrix.
  virtual void keep(const Array& a, Triangle triangle) const = 0;

  // Leaves L below the diagonal of `a`, and U on and above it.
  [[nodiscard]] virtual Pivots factor_lu(const Array& a) const = 0;
  // Replaces `b` by the solution of A X = B or, if `adjoint`, of A^H X = B.
  virtual void solve_lu(const Array& lu, const Pivots& pivots, bool adjoint, const Array& b) const = 0;
  // Leaves R in the upper triangle of `a`, and fills `q` unless that is empty.
  virtual void factor_qr(const Array& a, const Array& q) const = 0;
  // Of one matrix. Leaves L in its lower triangle, or returns false if it is not positive definite.
  [[nodiscard]] virtual bool factor_cholesky(const Array& a) const = 0;

  // Fills `values`, and leaves the vectors in `a` if they are asked for.
  [[nodiscard]] virtual std::vector<MatrixStatus> eigh(const Array& a, const Array& values,
                                                       bool vectors) const = 0;
  // Of one complex matrix. Fills `values`, and `vectors` unless that is empty.
  [[nodiscard]] virtual MatrixStatus eig(const Array& a, const Array& values, const Array& vectors) const = 0;

  // Of matrices that are not wide. With no basis, it finds the values only.
  [[nodiscard]] virtual linalg::BatchedSvd svd(const Array& a, std::optional<Basis> basis) const = 0;
  // Of one square matrix, with a positive tolerance. The factors are batches of one.
  [[nodiscard]] virtual linalg::JacobiSvd svd_jacobi(const Array& a,
                                                     const linalg::JacobiOptions& options) const = 0;
};

[[nodiscard]] const Routines& cpu_routines();
// Only in a build with CUDA.
[[nodiscard]] const Routines& gpu_routines();

}  // namespace ketwarp::detail
