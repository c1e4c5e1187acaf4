/// Functions and measures of a whole matrix. Arguments and errors are as in <ketwarp/decompositions.hpp>.
#pragma once

#include <optional>

#include <ketwarp/array.hpp>

namespace ketwarp::linalg {

/// e^A, of the type of A, by a Pade approximant and squaring in double precision. Throws ErrorKind::numerical
/// if it overflows.
[[nodiscard]] Array expm(const Array& a);
/// The principal logarithm, which is complex even for a real A. A singular matrix has none. Here and in
/// sqrtm(), an eigenvalue within 8 epsilon times the Frobenius norm of zero counts as zero, and a negative
/// one gets a positive imaginary part. Both run on the CPU unless A is Hermitian.
[[nodiscard]] Array logm(const Array& a);
/// The principal square root, which is complex even for a real A. Some singular matrices have none.
[[nodiscard]] Array sqrtm(const Array& a);

/// The largest singular value; 0 for an empty matrix.
[[nodiscard]] double spectral_norm(const Array& a);
/// The largest singular value over the smallest; infinite if that is 0, and 1 for an empty matrix.
[[nodiscard]] double condition_number(const Array& a);
/// Whether A is Hermitian and has no negative eigenvalue, both to within `tolerance` times its Frobenius
/// norm. The default allows for rounding. A matrix that is not square, or not finite, is not.
[[nodiscard]] bool is_positive_semidefinite(const Array& a, std::optional<double> tolerance = {});

}  // namespace ketwarp::linalg
