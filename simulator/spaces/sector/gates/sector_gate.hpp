// A circuit that conserves the number of ones, as gates that each conserve it.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "kernels/body/arithmetic.hpp"
#include "simulator/lowering/segment.hpp"

namespace ketwarp::detail {

// What is smaller than this, beside numbers near 1, is taken for rounding.
inline constexpr double kGateRounding = 1e-14;

// exp(-i angle (x X + y Y + z Z) / 2) on two states, for a unit axis.
struct AxisTurn {
  std::array<double, 3> axis = {0, 0, 1};
  Angle angle;
};

// It turns each state that has `value` on `mask`, as its 0, with the state that `flips` makes of it, as
// its 1. Odd parity on `signs` negates the axes' x and y. With no flips it is a phase: those states are the 0
// of a turn about z, and with odd parity its 1.
struct SectorGate {
  u64 flips = 0;
  u64 mask = 0;  // includes the flips
  u64 value = 0;
  u64 signs = 0;
  std::vector<AxisTurn> turns = {};  // in the order applied

  [[nodiscard]] bool is_global_phase() const { return (mask | signs) == 0; }
  [[nodiscard]] bool is_real() const;
  // Negates the axes as odd parity does.
  void negate();
  // Drops the signs that the mask settles.
  void settle_signs();
};

// A constant factor on the states that have `value` on `mask`.
[[nodiscard]] SectorGate constant_phase(u64 mask, u64 value, std::complex<double> factor);

struct ConservingCircuit {
  u64 start = 0;  // The basis state that its first gates make of |0...0>; those are not among the others.
  std::vector<SectorGate> gates = {};
  std::complex<double> phase = 1;

  [[nodiscard]] bool is_real(bool with_global_phase) const;
};

}  // namespace ketwarp::detail
