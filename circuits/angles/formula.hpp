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
  local,      // A gate definition's parameters, then its loop variables from the outermost in.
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
};

constexpr int arity(Op op) { return (op >= Op::negate ? 1 : 0) + (op >= Op::add ? 1 : 0); }

struct Term {
  Op op = Op::integer;
  Position position = {};
  std::int64_t integer = 0;  // The value, or which parameter or local.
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

[[nodiscard]] std::string_view spelling(Op op);

}  // namespace ketwarp::detail
