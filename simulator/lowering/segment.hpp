// A straight-line piece of a circuit, in the two shapes that the planner knows.
#pragma once

#include <complex>
#include <cstdint>
#include <variant>
#include <vector>

namespace ketwarp::detail {

// Qubits are named by bits of a mask.
inline constexpr int kMaxLoweredQubits = 64;
// A full state's bytes must be countable, and the adjoint method adds a qubit of its own.
inline constexpr int kMaxFullQubits = 60;

// An operation acts only where every qubit of `ones` is 1 and every qubit of `zeros` is 0.
struct Controls {
  std::uint64_t ones = 0;
  std::uint64_t zeros = 0;

  [[nodiscard]] std::uint64_t qubits() const { return ones | zeros; }
};

// `factor` times output `slot` of the circuit's AngleProgram, or `factor` alone if constant.
struct Angle {
  static constexpr int kConstant = -1;
  int slot = kConstant;
  double factor = 0;

  [[nodiscard]] bool is_constant() const { return slot == kConstant; }
};

// A constant matrix, row-major, on 0 to 6 targets; targets[0] is the lowest bit of its indices.
// With no target it is a phase. Controls are never folded into the matrix.
struct FixedGate {
  std::vector<int> targets;
  std::vector<std::complex<double>> matrix;
  Controls controls;
  bool unitary = true;
};

// exp(-i angle P / 2), where P is X on the qubits only in `x`, Z on those only in `z`, and Y on those in
// both. With no qubit it is a phase. In an excitation the controls cover all of `x` too: it acts on each
// basis state that meets them, together with the state that P takes it to.
struct PauliRotation {
  std::uint64_t x = 0;
  std::uint64_t z = 0;
  Angle angle;
  Controls controls;

  [[nodiscard]] bool is_excitation() const { return (controls.qubits() & x) != 0; }
};

using Primitive = std::variant<FixedGate, PauliRotation>;
using Segment = std::vector<Primitive>;

}  // namespace ketwarp::detail
