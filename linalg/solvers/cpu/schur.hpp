// Functions of a general matrix, through its Schur form. The CUDA libraries have no routine for that form.
#pragma once

#include <complex>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

// An eigenvalue with the marks of rounding removed. Within `noise` of zero it is zero, and within `noise` of
// the negative axis it lies on it, so that rounding does not choose the side of the branch cut.
[[nodiscard]] std::complex<double> settled(std::complex<double> eigenvalue, double noise);

// Both overwrite a complex batch of one on the CPU, whose entries are moderate and uncertain by `noise`, and
// throw ErrorKind::numerical if there is no result.
void schur_sqrt(const Array& a, double noise);
void schur_log(const Array& a, double noise);

}  // namespace ketwarp::detail
