#pragma once

#include "kernels/shots/body.hpp"

namespace ketwarp::detail {

// What cross_pair() sums over the pairs whose first state is one of `count`, a power of 2, from `first` on.
[[nodiscard]] PackedHermitian cross_states(const Sweep& pairs, const Complex<double>* psi,
                                           const Complex<double>* lambda, u64 first, u64 count);
[[nodiscard]] PackedHermitian cross_states(const Sweep& pairs, const Complex<float>* psi,
                                           const Complex<float>* lambda, u64 first, u64 count);

}  // namespace ketwarp::detail
