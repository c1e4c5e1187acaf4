// Multiplies neighbouring matrices on one qubit or two, so that a gate and its noise take one trip together.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "circuits/model/gates/matrix.hpp"
#include "kernels/shots/shot_kernels.hpp"

namespace ketwarp::detail {

// `matrix` is row-major, without gaps.
[[nodiscard]] SmallGate small_gate(BitPair targets, std::span<const HostComplex> matrix);

// The products that it holds act on different qubits, and come after all that it has put into `ready`.
class GateFuser {
 public:
  void add(BitPair targets, std::span<const HostComplex> matrix, bool unitary, std::vector<SmallGate>& ready);
  // Gives up the products that touch these qubits.
  void release(u64 qubits, std::vector<SmallGate>& ready);
  void clear() { held_ = not_unitary_ = 0; }

  // The qubits of the products that change the probabilities of other qubits too.
  [[nodiscard]] u64 not_unitary() const { return not_unitary_; }

 private:
  [[nodiscard]] SmallGate& product_on(int qubit) { return products_[owners_[qubit]]; }
  void hold(const SmallGate& gate);

  std::array<SmallGate, kMaxSmallQubits> products_;  // by their first target
  std::array<u8, kMaxSmallQubits> owners_{};
  u64 held_ = 0;
  u64 not_unitary_ = 0;
};

}  // namespace ketwarp::detail
