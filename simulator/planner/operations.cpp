#include "simulator/planner/operations.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <ketwarp/error.hpp>

#include "linalg/runtime/interruption.hpp"
#include "simulator/lowering/steps.hpp"
#include "simulator/planner/bits.hpp"
#include "simulator/planner/one_qubit.hpp"
#include "simulator/planner/pair_fusion.hpp"

namespace ketwarp::detail {
namespace {

using Number = std::complex<double>;
using Kind = WireOperation::Kind;

// exp(i multiple angle)
Turn turn_of(Angle angle, double multiple) {
  if (angle.is_constant()) return constant_turn(std::polar(1.0, multiple * angle.factor));
  return {.factor = multiple * angle.factor, .slot = angle.slot};
}

Controls with_one(Controls controls, u64 wires) { return {controls.ones | wires, controls.zeros}; }

// Flips from `pivot` onto the excitation's other wires leave its two states differing in the pivot alone.
Controls controls_after_fan_out(const PauliRotation& excitation, u64 pivot) {
  const auto [ones, zeros] = excitation.controls;
  const u64 flipped = (ones & pivot) != 0 ? excitation.x : 0;
  return {(ones ^ flipped) & ~pivot, (zeros ^ flipped) & ~pivot};
}

bool is_diagonal(const FixedGate& gate) {
  const std::size_t order = std::size_t{1} << gate.targets.size();
  for (std::size_t i = 0; i < gate.matrix.size(); ++i) {
    if (i % (order + 1) != 0 && gate.matrix[i] != 0.0) return false;
  }
  return true;
}

bool is_swap(const FixedGate& gate) {
  constexpr std::array<Number, 16> kSwap = {1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
  return std::ranges::equal(gate.matrix, kSwap);
}

void invert(FixedGate& gate) {
  if (!gate.unitary) throw Error(ErrorKind::unsupported, "the adjoint method needs every gate to be unitary");
  const std::size_t order = std::size_t{1} << gate.targets.size();
  for (std::size_t row = 0; row < order; ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      std::swap(gate.matrix[(row * order) + column], gate.matrix[(column * order) + row]);
    }
  }
  for (Number& entry : gate.matrix) entry = std::conj(entry);
}

class Rewriter {
 public:
  Rewriter(const Layout& entry, WidestFlips widest, bool backward)
      : wires_(entry), widest_(widest), backward_(backward) {}

  void add(const Primitive& primitive) {
    poll_progress();
    std::visit([this](auto copy) { add_on_qubits(std::move(copy)); }, primitive);
  }

  OperationList finish() && {
    release(held_wires_);
    if (global_ != 1.0) list_.global_phase.push_back(constant_turn(global_));
    list_.exit_wires = wires_;
    fuse_pairs(list_);
    return std::move(list_);
  }

 private:
  [[nodiscard]] Controls on_wires(Controls controls) const {
    return {on_wires(controls.ones), on_wires(controls.zeros)};
  }
  [[nodiscard]] u64 on_wires(u64 qubits) const {
    u64 wires = 0;
    for (; qubits != 0; qubits &= qubits - 1) wires |= bit(wires_.position[std::countr_zero(qubits)]);
    return wires;
  }

  void add_on_qubits(FixedGate gate) {
    const bool controlled = gate.controls.qubits() != 0;
    if (!controlled && is_swap(gate))
      return std::swap(wires_.position[gate.targets[0]], wires_.position[gate.targets[1]]);
    if (backward_) invert(gate);
    gate.controls = on_wires(gate.controls);
    u64 targets = 0;
    for (int& target : gate.targets) {
      target = wires_.position[target];
      targets |= bit(target);
    }
    if (!controlled && gate.targets.size() == 1 && gate.unitary) {
      return hold(gate.targets[0], {gate.matrix[0], gate.matrix[1], gate.matrix[2], gate.matrix[3]});
    }
    release(targets | gate.controls.qubits());
    add_fixed(std::move(gate), targets);
  }

  void add_on_qubits(PauliRotation rotation) {
    rotation.x = on_wires(rotation.x);
    rotation.z = on_wires(rotation.z);
    rotation.controls = on_wires(rotation.controls);
    const Angle derivative = backward_ ? rotation.angle : Angle{};
    if (backward_) rotation.angle.factor = -rotation.angle.factor;

    const u64 targets = rotation.x | rotation.z;
    if (rotation.angle.is_constant() && rotation.controls.qubits() == 0 && std::has_single_bit(targets)) {
      return hold(std::countr_zero(targets), matrix_of(rotation));
    }
    release(targets | rotation.controls.qubits());
    if (rotation.x == 0) return add_z_rotation(rotation, derivative);
    add_flipping_rotation(rotation, derivative);
  }

  static Matrix2 matrix_of(const PauliRotation& rotation) {
    const double c = std::cos(rotation.angle.factor / 2);
    const double s = std::sin(rotation.angle.factor / 2);
    if (rotation.x == 0) return {Number(c, -s), 0, 0, Number(c, s)};
    if (rotation.z == 0) return {c, Number(0, -s), Number(0, -s), c};
    return {c, -s, s, c};
  }

  // Constant one-qubit gates are multiplied together until something else touches their wire.
  void hold(int wire, const Matrix2& matrix) {
    held_[wire] = has_bit(held_wires_, wire) ? product(matrix, held_[wire]) : matrix;
    held_wires_ |= bit(wire);
  }

  void release(u64 wires) {
    for (wires &= held_wires_; wires != 0; wires &= wires - 1) {
      const int wire = std::countr_zero(wires);
      add_one_qubit(wire, held_[wire], {});
      held_wires_ &= ~bit(wire);
    }
  }

  void add_fixed(FixedGate gate, u64 targets) {
    if (gate.targets.empty() || (gate.unitary && is_diagonal(gate))) return add_diagonal(gate, targets);
    if (gate.unitary && gate.targets.size() == 1) {
      return add_one_qubit(gate.targets[0], {gate.matrix[0], gate.matrix[1], gate.matrix[2], gate.matrix[3]},
                           gate.controls);
    }
    if (!is_swap(gate)) return add_matrix(std::move(gate), targets);
    const u64 a = bit(gate.targets[0]);
    const u64 b = bit(gate.targets[1]);
    add_flip(a, {.ones = b});
    add_flip(b, with_one(gate.controls, a));
    add_flip(a, {.ones = b});
  }

  void add_one_qubit(int wire, const Matrix2& matrix, Controls controls) {
    using Middle = OneQubitFactors::Middle;
    const auto factors = factor_one_qubit(matrix);
    const bool rotates =
        factors && (factors->middle == Middle::about_x || factors->middle == Middle::about_y);
    // Under a control a rotation cannot be scaled, so it pays only without phases around it.
    if (!factors ||
        (rotates && controls.qubits() != 0 && (factors->before != 1.0 || factors->after != 1.0))) {
      return add_matrix({{wire}, {matrix.begin(), matrix.end()}, controls}, bit(wire));
    }
    add_phase(with_one(controls, bit(wire)), factors->before);
    if (factors->middle == Middle::flip) add_flip(bit(wire), controls);
    if (rotates) {
      list_.operations.push_back({.kind = Kind::rotation,
                                  .about_y = factors->middle == Middle::about_y,
                                  .mixes = bit(wire),
                                  .controls = controls,
                                  .turn = constant_turn({factors->cosine, factors->sine})});
    }
    add_phase(with_one(controls, bit(wire)), factors->after);
    add_phase(controls, factors->global);
  }

  // On up to two wires, as phases on "these wires are all 1", which merge best. Otherwise entry by entry.
  void add_diagonal(const FixedGate& gate, u64 targets) {
    const std::size_t order = std::size_t{1} << gate.targets.size();
    const bool by_subsets = gate.targets.size() <= 2;
    std::vector<Number> phases(order);
    for (std::size_t i = 0; i < order; ++i) {
      phases[i] = gate.matrix[i * (order + 1)];
      for (std::size_t subset = 0; by_subsets && subset < i; ++subset) {
        if ((subset & ~i) == 0) phases[i] /= phases[subset];
      }
      u64 ones = 0;
      for (const int k : positions_in(i)) ones |= bit(gate.targets[k]);
      add_phase({gate.controls.ones | ones, gate.controls.zeros | (by_subsets ? 0 : targets & ~ones)},
                phases[i]);
    }
  }

  void add_z_rotation(const PauliRotation& rotation, Angle derivative) {
    const Controls controls = rotation.controls;
    if (!derivative.is_constant() && (rotation.z | controls.qubits()) != 0) {
      list_.operations.push_back({.kind = Kind::phase_overlap,
                                  .parity = rotation.z,
                                  .controls = controls,
                                  .derivative = derivative});
    }
    add_phase(controls, 0, turn_of(rotation.angle, -0.5));
    const Turn odd = turn_of(rotation.angle, 1);
    const int width = std::popcount(rotation.z);
    if (width == 1) {
      add_phase(with_one(controls, rotation.z), 0, odd);
    } else if (width == 2 && controls.qubits() == 0) {
      // a XOR b = a + b - 2 a b
      add_phase({.ones = lowest_bit(rotation.z)}, 0, odd);
      add_phase({.ones = rotation.z & (rotation.z - 1)}, 0, odd);
      add_phase({.ones = rotation.z}, 0, turn_of(rotation.angle, -2));
    } else if (width != 0) {
      add_phase(controls, rotation.z, odd);
    }
  }

  // Flips from a pivot onto the string's other X and Y wires leave X or Y on the pivot alone. An odd number
  // of Y leaves Y, and every two of them change the sign.
  void add_flipping_rotation(const PauliRotation& rotation, Angle derivative) {
    WireOperation operation{.kind = Kind::sweep,
                            .mixes = rotation.x,
                            .parity = rotation.z,
                            .controls = rotation.controls,
                            .turn = turn_of(rotation.angle, 0.5),
                            .derivative = derivative};
    const int width = std::popcount(rotation.x);
    if (width <= widest_.in_sweep && width > (rotation.is_excitation() ? 2 : widest_.in_tile)) {
      return list_.operations.push_back(operation);
    }

    const u64 pivot = lowest_bit(rotation.x);
    const int y_count = std::popcount(rotation.x & rotation.z);
    operation.kind = Kind::rotation;
    operation.mixes = pivot;
    operation.parity &= ~pivot;
    if (rotation.is_excitation()) operation.controls = controls_after_fan_out(rotation, pivot);
    operation.about_y = has_bit(y_count, 0);
    if (has_bit(y_count, 1)) {
      operation.turn = turn_of(rotation.angle, -0.5);
      operation.derivative.factor = -derivative.factor;
    }
    const auto fan_out = [&] {
      for (u64 rest = rotation.x & ~pivot; rest != 0; rest &= rest - 1)
        add_flip(lowest_bit(rest), {.ones = pivot});
    };
    fan_out();
    list_.operations.push_back(operation);
    fan_out();
  }

  void add_phase(Controls controls, Number phase) {
    if (phase != 1.0) add_phase(controls, 0, constant_turn(phase));
  }

  void add_phase(Controls controls, u64 parity, const Turn& turn) {
    if ((controls.qubits() | parity) != 0) {
      list_.operations.push_back({.kind = Kind::phase, .parity = parity, .controls = controls, .turn = turn});
    } else if (turn.is_constant()) {
      global_ *= Number(turn.constant.re, turn.constant.im);
    } else {
      list_.global_phase.push_back(turn);
    }
  }

  void add_flip(u64 wire, Controls controls) {
    list_.operations.push_back({.kind = Kind::flip, .mixes = wire, .controls = controls});
  }

  void add_matrix(FixedGate gate, u64 targets) {
    list_.operations.push_back({.kind = Kind::matrix,
                                .matrix = static_cast<u32>(list_.matrices.size()),
                                .mixes = targets,
                                .controls = gate.controls});
    list_.matrices.push_back(std::move(gate));
  }

  Layout wires_;
  WidestFlips widest_;
  bool backward_;
  OperationList list_;
  Number global_ = 1;
  u64 held_wires_ = 0;
  std::array<Matrix2, Layout::kCapacity> held_{};
};

}  // namespace

OperationList forward_operations(const Segment& segment, const Layout& entry, WidestFlips widest) {
  Rewriter rewriter(entry, widest, false);
  for (const Primitive& primitive : segment) rewriter.add(primitive);
  return std::move(rewriter).finish();
}

OperationList backward_operations(const Segment& segment, const Layout& entry, WidestFlips widest) {
  const auto first_variable = std::ranges::find_if(segment, [](const Primitive& primitive) {
    const auto* rotation = std::get_if<PauliRotation>(&primitive);
    return rotation != nullptr && !rotation->angle.is_constant();
  });
  Rewriter rewriter(entry, widest, true);
  for (auto primitive = segment.end(); primitive != first_variable;) rewriter.add(*--primitive);
  OperationList list = std::move(rewriter).finish();
  u64 unreached = bits_below(entry.qubits);
  for (auto primitive = segment.begin(); primitive != first_variable && unreached != 0; ++primitive)
    unreached &= ~gate_step(*primitive).mixes;
  list.unreached = list.exit_wires.to_stored(unreached);
  return list;
}

}  // namespace ketwarp::detail
