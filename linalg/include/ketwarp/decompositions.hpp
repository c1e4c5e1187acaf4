/// Linear systems and matrix decompositions. Every function takes any view, of any element type, leaves it
/// unchanged, and returns new arrays, in either order, on the same device with the work done.
///
/// A wrong shape, mixed devices or types, and an entry that is NaN or infinite throw
/// ErrorKind::invalid_input. A matrix that has no such result throws ErrorKind::numerical. The batched
/// functions report the faults of single matrices in a status instead. Results or workspace that do not fit
/// throw ErrorKind::out_of_memory, and a matrix too large for cuSOLVER ErrorKind::unsupported. An empty
/// matrix gives empty results, or an identity for a full basis.
///
/// The CPU computes single precision in double, and rounds the result.
#pragma once

#include <cstdint>
#include <vector>

#include <ketwarp/array.hpp>

namespace ketwarp::linalg {

/// X with A X = B, for a square A and a vector or matrix B. A is refused as singular if its condition number
/// reaches the reciprocal of the type's epsilon, by an estimate. Rows and columns are not balanced first, so
/// diag(1, 1e-20) counts as singular.
[[nodiscard]] Array solve(const Array& a, const Array& b);
/// Refuses the same matrices as solve().
[[nodiscard]] Array inverse(const Array& a);

/// A = P L U. With k the smaller side of an m x n matrix, P is an m x m permutation matrix, L is m x k with a
/// unit diagonal, and U is k x n.
struct Lu {
  Array p;
  Array l;
  Array u;
};
/// With partial pivoting. A singular matrix is no error: it leaves a zero on the diagonal of U.
[[nodiscard]] Lu lu(const Array& a);

/// How many orthonormal vectors a factor holds: as many as the smaller side of the matrix, or a whole basis.
enum class Basis : std::uint8_t { thin, full };

/// A = Q R, with orthonormal columns in Q and an upper triangular R.
struct Qr {
  Array q;
  Array r;
};
[[nodiscard]] Qr qr(const Array& a, Basis basis = Basis::thin);

/// The lower triangular L with A = L L^H, for a positive definite A, of which it uses the lower triangle.
[[nodiscard]] Array cholesky(const Array& a);

/// Column i of `vectors` has norm 1 and belongs to `values[i]`.
struct Eigensystem {
  Array values;
  Array vectors;
};
/// Of a Hermitian matrix, of which it uses the lower triangle. The values are real and ascending, and
/// accurate to rounding times the largest. On a GPU the vectors are checked and repaired, since for some
/// matrices of low rank cuSOLVER's are far from orthogonal.
[[nodiscard]] Eigensystem eigh(const Array& a);
[[nodiscard]] Array eigvalsh(const Array& a);
/// Of any square matrix. The values, in no particular order, and the right eigenvectors are complex. The
/// matrix is balanced first, so a triangular one gives its diagonal exactly. A defective one has parallel
/// vectors, and rounding moves the value of a Jordan block of order k by about the kth root of epsilon.
[[nodiscard]] Eigensystem eig(const Array& a);
[[nodiscard]] Array eigvals(const Array& a);

/// A = U diag(s) V^H, where `vh` is V^H and `s` is real and descending.
struct Svd {
  Array u;
  Array s;
  Array vh;
};
[[nodiscard]] Svd svd(const Array& a, Basis basis = Basis::thin);
/// Real and descending, each accurate to rounding times the largest. A very tall or wide matrix is reduced
/// slab by slab, without a copy of the whole.
[[nodiscard]] Array singular_values(const Array& a);

struct JacobiOptions {
  double tolerance = 0;  ///< Of the residual, relative to the matrix's size. 0 asks for the type's precision.
  int max_sweeps = 100;
  bool vectors = true;  ///< Without them, `u` and `vh` stay empty.
  Basis basis = Basis::thin;
};
struct JacobiSvd {
  Svd factors;
  int sweeps = 0;          ///< The devices order their rotations differently.
  double residual = 0;     ///< The Frobenius norm of what is left off the diagonal.
  bool converged = false;  ///< Reaching the sweep limit is no error.
};
[[nodiscard]] JacobiSvd svd_jacobi(const Array& a, const JacobiOptions& options = {});

/// What became of one matrix of a batch. Unless it is `ok`, that matrix's results are all NaN.
enum class MatrixStatus : std::uint8_t { ok, not_finite, singular, not_converged };

struct BatchedSolution {
  Array x;
  std::vector<MatrixStatus> status;
};
struct BatchedEigensystem {
  Array values;
  Array vectors;
  std::vector<MatrixStatus> status;
};
struct BatchedSvd {
  Array u;
  Array s;
  Array vh;
  std::vector<MatrixStatus> status;
};

/// These take arrays of shape (count, rows, columns), and every result has `count` as its first extent.
/// B may also be (count, rows): one vector for each matrix. A GPU works on many matrices at once up to order
/// 256, or 32 for the SVD, and on larger ones in turn.
[[nodiscard]] BatchedSolution solve_batched(const Array& a, const Array& b);
[[nodiscard]] BatchedSolution inverse_batched(const Array& a);
[[nodiscard]] BatchedEigensystem eigh_batched(const Array& a);
[[nodiscard]] BatchedSvd svd_batched(const Array& a, Basis basis = Basis::thin);

}  // namespace ketwarp::linalg
