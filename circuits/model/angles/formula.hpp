// Expressions as they are written, and the arithmetic behind them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "circuits/text/source.hpp"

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

struct Term {
  Op op = Op::integer;
  Position position = {};
  std::int64_t integer = 0;  // The value, or which parameter, local, variable and so on.
  double real = 0;
};

// Postfix order, so that nothing recurses over a long formula.
using Formula = std::vector<Term>;

// An operation on real numbers; `y` is ignored if it has one operand.
[[nodiscard]] double compute(Op op, double x, double y);

struct Slopes {
  double by_x = 0;
  double by_y = 0;
};
// The derivatives of `result`, which is compute(op, x, y).
[[nodiscard]] Slopes slopes(Op op, double x, double y, double result);

struct Curvatures {
  double by_xx = 0;
  double by_xy = 0;
  double by_yy = 0;
};
// Its second derivatives.
[[nodiscard]] Curvatures curvatures(Op op, double x, double y, double result);

[[nodiscard]] std::string_view spelling(Op op);

}  // namespace ketwarp::detail
