// The operations of a formula, and their arithmetic on real numbers, which a GPU does too.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#ifdef __CUDACC__
#define KW_ANYWHERE __host__ __device__ inline
#else
#define KW_ANYWHERE inline
#endif

namespace ketwarp::detail {

enum class Op : std::uint8_t {
  // No operand.
  integer,
  real,
  parameter,  // Of the circuit.
  local,      // A gate definition's parameters, then its (or a subroutine's) loop variables, outermost first.
  // One operand.
  negate,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  exp,
  log,
  sqrt,
  abs,
  floor,
  ceiling,
  to_integer,
  to_real,
  principal,  // The equivalent phase in (-pi, pi].
  complement,
  popcount,
  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  divide_typed,  // OpenQASM 3's: two integers give an integer.
  remainder,
  power,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,

  // The rest are classical: a FormulaEvaluator takes them, and an AngleGraph does not. No operand:
  wide_integer,  // Of the tree's wide_integers.
  variable,      // Of the tree's variables.
  bits,          // A wire list that holds bits.
  // One operand. The `integer` of a cast is its width, or 0. "0110" is 6 cast to bit[4], and true is bool(1).
  to_signed,
  to_unsigned,
  to_bits,
  to_bool,
  to_angle,
  logical_not,
  // Follows the left operand of && (`integer` is 0) and of || (1), which may make the right one needless.
  // It is not written.
  short_circuit,
  // Two operands.
  logical_and,
  logical_or,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  rotate_left,
  rotate_right,
  join,   // x ++ y, with x in the low bits.
  index,  // x[y]: an element of an array, or a bit.
  // Four operands: x[start:step:end].
  slice,
};

constexpr bool is_classical(Op op) { return op >= Op::wide_integer; }

constexpr int arity(Op op) {
  if (!is_classical(op)) return (op >= Op::negate ? 1 : 0) + (op >= Op::add ? 1 : 0);
  return op == Op::slice ? 4 : (op >= Op::to_signed ? 1 : 0) + (op >= Op::logical_and ? 1 : 0);
}

// An eigenvalue of -1 has phase +pi, on whichever side of the cut rounding left it.
KW_ANYWHERE double principal_phase(double phase) {
  constexpr double kCutWidth = 1e-13;
  const double reduced =
      std::abs(phase) <= std::numbers::pi ? phase : std::atan2(std::sin(phase), std::cos(phase));
  return reduced < kCutWidth - std::numbers::pi ? reduced + (2 * std::numbers::pi) : reduced;
}

// `y` is ignored if it has one operand.
KW_ANYWHERE double compute(Op op, double x, double y) {
  switch (op) {
    case Op::negate: return -x;
    case Op::sin: return std::sin(x);
    case Op::cos: return std::cos(x);
    case Op::tan: return std::tan(x);
    case Op::asin: return std::asin(x);
    case Op::acos: return std::acos(x);
    case Op::atan: return std::atan(x);
    case Op::exp: return std::exp(x);
    case Op::log: return std::log(x);
    case Op::sqrt: return std::sqrt(x);
    case Op::abs: return std::abs(x);
    case Op::floor: return std::floor(x);
    case Op::ceiling: return std::ceil(x);
    case Op::to_integer: return std::trunc(x);
    case Op::to_real: return x;
    case Op::principal: return principal_phase(x);
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide:
    case Op::divide_typed: return x / y;
    case Op::remainder: return std::fmod(x, y);
    case Op::power: return std::pow(x, y);
    default: return NAN;
  }
}

struct Slopes {
  double by_x = 0;
  double by_y = 0;
};

// The derivatives of `result`, which is compute(op, x, y).
KW_ANYWHERE Slopes slopes(Op op, double x, double y, double result) {
  switch (op) {
    case Op::negate: return {.by_x = -1};
    case Op::sin: return {.by_x = std::cos(x)};
    case Op::cos: return {.by_x = -std::sin(x)};
    case Op::tan: return {.by_x = 1 + (result * result)};
    case Op::asin: return {.by_x = 1 / std::sqrt((1 - x) * (1 + x))};
    case Op::acos: return {.by_x = -1 / std::sqrt((1 - x) * (1 + x))};
    case Op::atan: return {.by_x = 1 / (1 + (x * x))};
    case Op::exp: return {.by_x = result};
    case Op::log: return {.by_x = 1 / x};
    case Op::sqrt: return {.by_x = 0.5 / result};
    case Op::abs: return {.by_x = x == 0 ? 0 : std::copysign(1.0, x)};
    case Op::to_real:
    case Op::principal: return {.by_x = 1};
    case Op::add: return {.by_x = 1, .by_y = 1};
    case Op::subtract: return {.by_x = 1, .by_y = -1};
    case Op::multiply: return {.by_x = y, .by_y = x};
    case Op::divide:
    case Op::divide_typed: return {.by_x = 1 / y, .by_y = -result / y};
    case Op::remainder: return {.by_x = 1, .by_y = -std::round((x - result) / y)};
    case Op::power:
      return {.by_x = y == 0 ? 0 : y * std::pow(x, y - 1), .by_y = result == 0 ? 0 : result * std::log(x)};
    default: return {};
  }
}

}  // namespace ketwarp::detail
