// A Pauli rotation that flips more qubits than a tile holds: one trip through the state, pairing index i
// with i XOR `x`.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct Sweep {
  u64 x = 0;  // the Pauli string: X where only x, Z where only z, Y where both
  u64 z = 0;
  u64 mask = 0;  // acts where (index & mask) == value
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

// Rotates pair number `pair`, and returns its part of the overlap.
template <class Real>
KW_INLINE double sweep_pair(const Sweep& sweep, Complex<Real> turn, Complex<Real>* state, u64 pair) {
  const u64 index = insert_zeros(pair, sweep.x & ~(sweep.x - 1));
  if ((index & sweep.mask) != sweep.value) return 0;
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
