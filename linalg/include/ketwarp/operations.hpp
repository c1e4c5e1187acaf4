/// Arithmetic, products, norms and predicates. Operands may be any views, on one device. Where their types
/// differ, the result has the narrowest type that holds both. A matrix is the last two axes of an array,
/// and the axes before them are a batch. Results are new row-major arrays.
#pragma once

#include <complex>
#include <optional>

#include <ketwarp/array.hpp>

namespace ketwarp::linalg {

/// Element by element, on equal shapes.
[[nodiscard]] Array add(const Array& a, const Array& b);
[[nodiscard]] Array subtract(const Array& a, const Array& b);
[[nodiscard]] Array hadamard_product(const Array& a, const Array& b);
[[nodiscard]] Array divide(const Array& a, const Array& b);
/// Keeps the precision of `a`. A real array becomes complex only if `alpha` has an imaginary part.
[[nodiscard]] Array scale(const Array& a, std::complex<double> alpha);
[[nodiscard]] Array negate(const Array& a);
[[nodiscard]] Array conjugate(const Array& a);
/// The conjugate transpose of each matrix.
[[nodiscard]] Array adjoint(const Array& a);

/// y += alpha x, and y *= alpha. A real `y` takes only real operands. `x` may overlap `y`.
void add_scaled(const Array& y, std::complex<double> alpha, const Array& x);
void scale_in_place(const Array& y, std::complex<double> alpha);

/// A vector counts as a row on the left and as a column on the right, and the result lacks that axis.
/// Batches have equal shapes, or one operand has none and serves the whole batch of the other. Row-major,
/// column-major and padded operands are taken as they are, and any other view is copied first.
[[nodiscard]] Array matmul(const Array& a, const Array& b);
/// The same into `out`, which has the result's shape, type and device, and may overlap the operands.
void matmul(const Array& a, const Array& b, const Array& out);
/// Each matrix times its adjoint, at half the cost of matmul(). The result is exactly Hermitian.
[[nodiscard]] Array gram(const Array& a);
/// The sum of conj(a) b over all elements of equal shapes. Like every sum below, it is taken in double
/// precision and in an order that does not depend on the number of threads.
[[nodiscard]] std::complex<double> inner_product(const Array& a, const Array& b);
/// The matrix a[i] conj(b[j]) of two vectors.
[[nodiscard]] Array outer_product(const Array& a, const Array& b);
/// Of two vectors or two matrices. The index of `a` is the more significant.
[[nodiscard]] Array kronecker_product(const Array& a, const Array& b);

/// Of one square matrix.
[[nodiscard]] std::complex<double> trace(const Array& a);
/// The Euclidean norm of all elements, which for a matrix is the Frobenius norm. Safe from overflow.
[[nodiscard]] double norm(const Array& a);
/// The sum and the largest of the elements' magnitudes.
[[nodiscard]] double sum_norm(const Array& a);
[[nodiscard]] double max_norm(const Array& a);

/// Whether, in every matrix, no element of A - A^H, of A off its diagonal, or of A A^H - I exceeds
/// `tolerance` in magnitude: by default 1e-10 in double precision and 1e-4 in single. A matrix that is not
/// square is neither Hermitian nor unitary.
[[nodiscard]] bool is_hermitian(const Array& a, std::optional<double> tolerance = {});
[[nodiscard]] bool is_diagonal(const Array& a, std::optional<double> tolerance = {});
[[nodiscard]] bool is_unitary(const Array& a, std::optional<double> tolerance = {});

}  // namespace ketwarp::linalg
