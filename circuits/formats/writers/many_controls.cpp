// Gates under many controls, for OpenQASM 2, which has no modifiers.
#include <algorithm>
#include <numbers>

#include "circuits/formats/writers/basic_gates.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kPi = std::numbers::pi;

using Qubits = std::span<const Control>;

// Treats every control as positive.
class ControlReducer {
 public:
  explicit ControlReducer(const std::function<void(const BasicGate&)>& sink) : sink_(&sink) {}

  void emit(std::string_view name, int target, const WrittenAngle& angle = {}, Qubits controls = {}) const {
    BasicGate basic = {.name = name, .target = target, .angle = angle};
    for (const Control& control : controls) basic.controls.push_back({.qubit = control.qubit});
    (*sink_)(basic);
  }

  void reduce(const BasicGate& gate) const {
    const std::string_view name = gate.name;
    const std::size_t count = gate.controls.size();
    const bool is_pauli = name == "x" || name == "y" || name == "z";
    if (count == 0 || (count == 1 && (is_pauli || name == "h")) || (count == 2 && name == "x")) {
      emit(name, gate.target, gate.angle, gate.controls);
      return;
    }
    // Each is a phase or a rotation about Z in some basis.
    const bool is_x = name.ends_with('x');
    const bool is_y = name.ends_with('y');
    if (is_y) emit("sdg", gate.target);
    if (is_x || is_y) emit("h", gate.target);
    if (name == "h") emit("ry", gate.target, {.weight = -kPi / 4});
    if (name.starts_with('r')) {
      rotate(gate.target, gate.angle, gate.controls);
    } else {
      const double turn = name.starts_with('s') ? kPi / 2 : name.starts_with('t') ? kPi / 4 : kPi;
      const WrittenAngle fixed = {.weight = name.ends_with("dg") ? -turn : turn};
      shift_phase(gate.target, name == "p" ? gate.angle : fixed, gate.controls);
    }
    if (name == "h") emit("ry", gate.target, {.weight = kPi / 4});
    if (is_x || is_y) emit("h", gate.target);
    if (is_y) emit("s", gate.target);
  }

 private:
  // A phase is a rotation, and half the phase on its controls.
  void shift_phase(int target, WrittenAngle angle, Qubits controls) const {
    for (; controls.size() > 1; controls = controls.first(controls.size() - 1)) {
      rotate(target, angle, controls);
      target = controls.back().qubit;
      angle = angle.times(0.5);
    }
    emit("p", target, angle, controls);
  }

  // Four quarters of the rotation cancel, unless both halves of the controls flip the target between them.
  void rotate(int target, const WrittenAngle& angle, Qubits controls) const {
    if (controls.size() == 1) {
      emit("rz", target, angle, controls);
      return;
    }
    const Qubits first = controls.first(controls.size() / 2);
    const Qubits second = controls.subspan(first.size());
    for (int round = 0; round < 2; ++round) {
      emit("rz", target, angle.times(0.25));
      flip(target, first, second);
      emit("rz", target, angle.times(-0.25));
      flip(target, second, first);
    }
  }

  // A ladder of Toffoli gates through k - 2 `borrowed` qubits, which it leaves as they were.
  void flip(int target, Qubits controls, Qubits borrowed) const {
    const std::size_t count = controls.size();
    if (count <= 2) {
      emit("x", target, {}, controls);
      return;
    }
    const auto rung = [&](std::size_t k) {
      const std::vector<Control> pair = {controls[k], k == 1 ? controls[0] : borrowed[k - 2]};
      emit("x", k + 1 == count ? target : borrowed[k - 1].qubit, {}, pair);
    };
    for (const std::size_t top : {count - 1, count - 2}) {
      for (std::size_t k = top; k > 1; --k) rung(k);
      for (std::size_t k = 1; k <= top; ++k) rung(k);
    }
  }

  const std::function<void(const BasicGate&)>* sink_;
};

}  // namespace

void reduce_controls(const BasicGate& basic, const std::function<void(const BasicGate&)>& sink) {
  const ControlReducer reducer(sink);
  const auto flip_negative_controls = [&] {
    for (const Control& control : basic.controls) {
      if (!control.value) reducer.emit("x", control.qubit);
    }
  };
  flip_negative_controls();
  reducer.reduce(basic);
  flip_negative_controls();
}

}  // namespace ketwarp::detail
