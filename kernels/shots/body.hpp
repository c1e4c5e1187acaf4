// What shots ask of a state between plans, in the arithmetic that the GPU and the host share.
#pragma once

#include <array>

#include "kernels/sampling.hpp"
#include "kernels/sweep.hpp"

namespace ketwarp::detail {

// One index bit or two. The first is the lowest bit of a matrix's indices.
struct BitPair {
  static constexpr int kNone = -1;
  int first = 0;
  int second = kNone;

  [[nodiscard]] KW_INLINE int order() const { return second == kNone ? 2 : 4; }
  // The state's index bits for index `k` of a matrix.
  [[nodiscard]] KW_INLINE u64 spread(int k) const {
    return (u64{has_bit(k, 0)} << first) | (has_bit(k, 1) ? u64{1} << second : 0);
  }
  [[nodiscard]] KW_INLINE u64 mask() const { return spread(order() - 1); }
};

// A matrix that need not be unitary. Its rows are 4 entries apart, whatever its order.
struct SmallGate {
  BitPair targets;
  u32 mask = 0;  // acts where (index & mask) == value
  u32 value = 0;
  Complex<double> entries[16] = {};
};

// A Hermitian matrix as reals, in rows 4 apart: real parts on and above the diagonal, imaginary ones below.
using PackedHermitian = std::array<double, 16>;

// A group is the amplitudes that differ only in the targets.
template <int Order, class Real>
KW_INLINE void apply_to_group(const SmallGate& gate, Complex<Real>* state, u64 group) {
  const u64 base = insert_zeros(group, gate.targets.mask());
  if ((base & gate.mask) != gate.value) return;
  Complex<Real> old[Order];
  unrolled<Order>([&](auto k) { old[k] = state[base | gate.targets.spread(k)]; });
  unrolled<Order>([&](auto row) {
    Complex<Real> sum = {0, 0};
    unrolled<Order>([&](auto k) {
      const Complex<Real> entry = convert<Real>(gate.entries[(4 * row) + k]);
      sum.re += (entry.re * old[k].re) - (entry.im * old[k].im);
      sum.im += (entry.re * old[k].im) + (entry.im * old[k].re);
    });
    state[base | gate.targets.spread(row)] = sum;
  });
}

// Adds a group's part to the reduced density matrix of `bits`, packed.
template <int Order, class Real>
KW_INLINE void weigh_group(BitPair bits, const Complex<Real>* state, u64 group, double* density) {
  const u64 base = insert_zeros(group, bits.mask());
  Complex<double> z[Order];
  unrolled<Order>([&](auto k) { z[k] = convert<double>(state[base | bits.spread(k)]); });
  unrolled<Order>([&](auto row) {
    unrolled<Order>([&](auto k) {
      density[(4 * row) + k] += row <= k ? (z[row].re * z[k].re) + (z[row].im * z[k].im)
                                         : (z[row].im * z[k].re) - (z[row].re * z[k].im);
    });
  });
}

// Entry 2a + b is the sum of psi[a] times the conjugate of lambda[b], where 0 and 1 are the states of each of
// a sweep's pairs, negated if its z and the first have odd parity. Each entry is two reals.
template <class Real>
KW_INLINE void cross_pair(const Sweep& pairs, const Complex<Real>* psi, const Complex<Real>* lambda,
                          u64 first, double* entries) {
  const double sign = has_odd_parity(first & pairs.z) ? -1 : 1;
  unrolled<4>([&](auto k) {
    const Complex<double> a = convert<double>(psi[k / 2 == 0 ? first : first ^ pairs.x]);
    const Complex<double> b = convert<double>(lambda[k % 2 == 0 ? first : first ^ pairs.x]);
    entries[2 * k] += sign * ((a.re * b.re) + (a.im * b.im));
    entries[(2 * k) + 1] += sign * ((a.im * b.re) - (a.re * b.im));
  });
}

// With the state written in rows of `columns`, and `sums` the probability of each column.
template <class Real>
KW_INLINE u64 draw_by_columns(const Complex<Real>* state, u64 size, const double* sums, u64 columns,
                              double total, double random) {
  double remaining = random * total;
  const u64 column = pick_child(0, columns, remaining, [sums](u64 k) { return sums[k]; });
  const u64 row = pick_child(0, (size + columns - 1) / columns, remaining,
                             [&](u64 k) { return probability(state[(k * columns) + column]); });
  return (row * columns) + column;
}

}  // namespace ketwarp::detail
