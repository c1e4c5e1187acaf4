// Where each basis state's amplitude lies, as a row's program goes on.
#pragma once

#include <vector>

#include "kernels/rows/row_program.hpp"
#include "kernels/sweep.hpp"

namespace ketwarp::detail {

class SlotMap {
 public:
  // From |0...0>, lists leave out the slots that must still be 0.
  SlotMap(int qubits, bool from_zero);

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

  // Of the basis states i with (i & mask) == value, each with i ^ x. One is negated if `i & z` has odd
  // parity. With no x, there are only first slots.
  [[nodiscard]] std::vector<RowPair> take_pairs(const Sweep& where);
  // Of all basis states, by two or three qubits. Their slots lose their signs.
  [[nodiscard]] std::vector<SlotCell> take_cells(const std::vector<int>& qubits);

  // These cost nothing. They act on the same states.
  void exchange(const Sweep& where);
  void negate(const Sweep& where);

 private:
  std::vector<Slot> slots_;
  std::vector<bool> is_reached_;  // by slot
};

}  // namespace ketwarp::detail
