// A segment rewritten in the shapes that kernels run. Operations act on wires: a wire is named after the
// index bit that it starts in, and a swap gate only changes which qubit rides on which wire.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "kernels/layout.hpp"
#include "kernels/numbers.hpp"
#include "simulator/lowering/segment.hpp"

namespace ketwarp::detail {

[[nodiscard]] inline Turn constant_turn(std::complex<double> value) {
  return {.constant = {value.real(), value.imag()}};
}

struct WireOperation {
  enum class Kind : std::uint8_t {
    phase,          // multiplies by `turn` where `parity` is odd, or is 0
    phase_overlap,  // only takes the derivative of a rotation about Z on `parity`
    rotation,       // about X or Y on the wire of `mixes`, and Z on `parity`; `turn` is of half the angle
    flip,
    matrix,
    sweep,  // a rotation about the Pauli string with x = `mixes` and z = `parity`
  };

  Kind kind = Kind::phase;
  bool about_y = false;
  u32 matrix = 0;  // in OperationList::matrices
  u64 mixes = 0;   // the wires that must be at hand
  u64 parity = 0;
  Controls controls;
  Turn turn;
  Angle derivative;  // unless constant: the overlap here, times `factor`, adds to the derivative by `slot`

  // The wires whose values matter, but do not change.
  [[nodiscard]] u64 reads() const { return (controls.qubits() | parity) & ~mixes; }
};

struct OperationList {
  std::vector<WireOperation> operations;
  std::vector<FixedGate> matrices;  // on wires
  std::vector<Turn> global_phase;
  Layout exit_wires;  // of each qubit
  u64 unreached = 0;  // on the way back: the wires that no gate before the first variable one mixes
};

// A sweep flips at most `in_sweep` qubits. It serves an excitation of more than two, or a rotation wider than
// `in_tile`.
struct WidestFlips {
  int in_tile = 0;
  int in_sweep = 0;
};

[[nodiscard]] OperationList forward_operations(const Segment& segment, const Layout& entry,
                                               WidestFlips widest);

// Undoes the segment as far back as its first variable angle, and takes the derivative of each.
[[nodiscard]] OperationList backward_operations(const Segment& segment, const Layout& entry,
                                                WidestFlips widest);

}  // namespace ketwarp::detail
