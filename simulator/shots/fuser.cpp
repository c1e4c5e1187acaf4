#include "simulator/shots/fuser.hpp"

#include <algorithm>
#include <bit>

namespace ketwarp::detail {
namespace {

// Replaces `product` by `matrix` times it. `targets` are among the product's. Zeros, which most gates are
// full of, cost nothing and stay exact.
void multiply_into(SmallGate& product, BitPair targets, std::span<const HostComplex> matrix) {
  const int order = product.targets.order();
  const int first = targets.first == product.targets.first ? 0 : 1;
  const BitPair places = {first, targets.order() == 4 ? 1 - first : BitPair::kNone};
  const int small_order = targets.order();
  Complex<double> result[16] = {};
  for (int rest = 0; rest < order; ++rest) {
    if ((rest & places.mask()) != 0) continue;
    for (int row = 0; row < small_order; ++row) {
      for (int k = 0; k < small_order; ++k) {
        const HostComplex factor = matrix[(row * small_order) + k];
        if (factor == 0.0) continue;
        Complex<double>* to = result + (4 * (rest | places.spread(row)));
        const Complex<double>* from = product.entries + (4 * (rest | places.spread(k)));
        for (int column = 0; column < order; ++column) {
          to[column].re += (factor.real() * from[column].re) - (factor.imag() * from[column].im);
          to[column].im += (factor.real() * from[column].im) + (factor.imag() * from[column].re);
        }
      }
    }
  }
  std::ranges::copy(result, product.entries);
}

SmallGate side_by_side(const SmallGate& first, const SmallGate& second) {
  SmallGate both = {.targets = {first.targets.first, second.targets.first}};
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      const Complex<double> a = first.entries[(4 * (row % 2)) + (column % 2)];
      const Complex<double> b = second.entries[(4 * (row / 2)) + (column / 2)];
      both.entries[(4 * row) + column] = {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
    }
  }
  return both;
}

}  // namespace

SmallGate small_gate(BitPair targets, std::span<const HostComplex> matrix) {
  SmallGate gate = {.targets = targets};
  const int order = targets.order();
  for (int row = 0; row < order; ++row) {
    for (int column = 0; column < order; ++column) {
      const HostComplex entry = matrix[(row * order) + column];
      gate.entries[(4 * row) + column] = {entry.real(), entry.imag()};
    }
  }
  return gate;
}

void GateFuser::add(BitPair targets, std::span<const HostComplex> matrix, bool unitary,
                    std::vector<SmallGate>& ready) {
  const u64 qubits = targets.mask();
  if (targets.order() == 4) {
    for (const int qubit : {targets.first, targets.second}) {
      if (has_bit(held_, qubit) && (product_on(qubit).targets.mask() & ~qubits) != 0)
        release(u64{1} << qubit, ready);
    }
  }
  if ((held_ & qubits) == 0) {
    hold(small_gate(targets, matrix));
  } else {
    static constexpr std::array<HostComplex, 4> kIdentity = {1, 0, 0, 1};
    const auto alone = [&](int qubit) {
      return has_bit(held_, qubit) ? product_on(qubit) : small_gate({qubit}, kIdentity);
    };
    if (!has_bit(held_, targets.first) || product_on(targets.first).targets.order() < targets.order())
      hold(side_by_side(alone(targets.first), alone(targets.second)));
    multiply_into(product_on(targets.first), targets, matrix);
  }
  if (!unitary) not_unitary_ |= qubits;
}

void GateFuser::hold(const SmallGate& gate) {
  const auto [first, second] = gate.targets;
  products_[first] = gate;
  owners_[first] = static_cast<u8>(first);
  if (second != BitPair::kNone) owners_[second] = static_cast<u8>(first);
  held_ |= gate.targets.mask();
}

void GateFuser::release(u64 qubits, std::vector<SmallGate>& ready) {
  while ((qubits & held_) != 0) {
    ready.push_back(product_on(std::countr_zero(qubits & held_)));
    held_ &= ~ready.back().targets.mask();
  }
  not_unitary_ &= held_;
}

}  // namespace ketwarp::detail
