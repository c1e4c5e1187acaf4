// Which bit of a stored amplitude's index holds each qubit.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct Layout {
  static constexpr int kCapacity = 64;

  int qubits = 0;
  u8 position[kCapacity] = {};

  // Qubit q in bit q.
  [[nodiscard]] static Layout natural(int qubits) {
    Layout layout{qubits};
    for (int qubit = 0; qubit < qubits; ++qubit) layout.position[qubit] = static_cast<u8>(qubit);
    return layout;
  }

  // Where a basis state is stored; also turns a mask of qubits into a mask of index bits.
  [[nodiscard]] KW_INLINE u64 to_stored(u64 basis) const {
    u64 stored = 0;
    for (int qubit = 0; qubit < qubits; ++qubit) stored |= ((basis >> qubit) & 1) << position[qubit];
    return stored;
  }

  [[nodiscard]] KW_INLINE u64 to_basis(u64 stored) const {
    u64 basis = 0;
    for (int qubit = 0; qubit < qubits; ++qubit) basis |= ((stored >> position[qubit]) & 1) << qubit;
    return basis;
  }

  bool operator==(const Layout&) const = default;
};

}  // namespace ketwarp::detail
