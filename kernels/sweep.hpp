// An excitation, or a Pauli rotation that flips more qubits than a tile holds. It pairs index i with i XOR
// `x`, and visits only the pairs that it changes: for a double excitation, an eighth of the state.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct Sweep {
  u64 x = 0;  // the Pauli string: X where only x, Z where only z, Y where both
  u64 z = 0;
  u64 mask = 0;  // of each pair that it acts on, just one index has (index & mask) == value
  u64 value = 0;
  u32 y_count = 0;
  u32 number = 0;  // (cos, sin) of half the angle, in the table
  // If not 0, lambda starts this far after psi: both are rotated, and Im <lambda|P|psi> is taken.
  u64 lambda_offset = 0;
};

// Amplitude `index` of P psi, given amplitude `index ^ x` of psi.
template <class Real>
KW_INLINE Complex<Real> pauli_image(const Sweep& sweep, u64 index, Complex<Real> partner) {
  if (has_bit(sweep.y_count, 0)) partner = {-partner.im, partner.re};
  const bool negate = has_bit(sweep.y_count, 1) != has_odd_parity((index ^ sweep.x) & sweep.z);
  return negate ? Complex<Real>{-partner.re, -partner.im} : partner;
}

template <class Real>
KW_INLINE void rotate_pair(const Sweep& sweep, Complex<Real> turn, Complex<Real>* state, u64 index) {
  const u64 partner = index ^ sweep.x;
  const Complex<Real> a = state[index];
  const Complex<Real> b = state[partner];
  const auto rotated = [turn](Complex<Real> own, Complex<Real> image) {
    return Complex<Real>{(turn.re * own.re) + (turn.im * image.im),
                         (turn.re * own.im) - (turn.im * image.re)};
  };
  state[index] = rotated(a, pauli_image(sweep, index, b));
  state[partner] = rotated(b, pauli_image(sweep, partner, a));
}

KW_INLINE u64 sweep_index(const Sweep& sweep, u64 pair) {
  return insert_zeros(pair, sweep.mask) | sweep.value;
}

// Setting the fixed bits before adding 1 carries the count across them.
KW_INLINE u64 next_sweep_index(const Sweep& sweep, u64 index) {
  return (((index | sweep.mask) + 1) & ~sweep.mask) | sweep.value;
}

// Rotates the pair of `index`, and returns its part of the overlap.
template <class Real>
KW_INLINE double sweep_pair(const Sweep& sweep, Complex<Real> turn, Complex<Real>* state, u64 index) {
  double overlap = 0;
  if (sweep.lambda_offset != 0) {
    Complex<Real>* lambda = state + sweep.lambda_offset;
    const auto part = [&](u64 at) {
      const Complex<double> left = convert<double>(lambda[at]);
      const Complex<double> right = convert<double>(pauli_image(sweep, at, state[at ^ sweep.x]));
      return (left.re * right.im) - (left.im * right.re);
    };
    overlap = part(index) + part(index ^ sweep.x);
    rotate_pair(sweep, turn, lambda, index);
  }
  rotate_pair(sweep, turn, state, index);
  return overlap;
}

}  // namespace ketwarp::detail
