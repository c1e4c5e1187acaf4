#include "circuits/model/angles/formula.hpp"

#include <array>
#include <cmath>

namespace ketwarp::detail {

Curvatures curvatures(Op op, double x, double y, double result) {
  const Slopes first = slopes(op, x, y, result);
  const double slope = first.by_x;
  switch (op) {
    case Op::sin:
    case Op::cos: return {.by_xx = -result};
    case Op::tan: return {.by_xx = 2 * result * slope};
    case Op::asin:
    case Op::acos: return {.by_xx = x * slope * slope * slope};
    case Op::atan: return {.by_xx = -2 * x * slope * slope};
    case Op::exp: return {.by_xx = result};
    case Op::log: return {.by_xx = -slope * slope};
    case Op::sqrt: return {.by_xx = -0.5 * slope / x};
    case Op::multiply: return {.by_xy = 1};
    case Op::divide:
    case Op::divide_typed: return {.by_xy = -slope * slope, .by_yy = 2 * result * slope * slope};
    case Op::power:
      return {.by_xx = y == 0 || y == 1 ? 0 : y * (y - 1) * std::pow(x, y - 2),
              .by_xy = x == 0 && y > 1 ? 0 : std::pow(x, y - 1) * (1 + (y * std::log(x))),
              .by_yy = result == 0 ? 0 : first.by_y * std::log(x)};
    default: return {};
  }
}

std::string_view spelling(Op op) {
  constexpr auto kSpellings = std::to_array<std::string_view>(
      {"",       "",         "",     "",     "-",   "sin",   "cos",     "tan", "arcsin", "arccos",
       "arctan", "exp",      "log",  "sqrt", "abs", "floor", "ceiling", "int", "float",  "principal",
       "~",      "popcount", "+",    "-",    "*",   "/",     "/",       "%",   "**",     "&",
       "|",      "^",        "<<",   ">>",   "",    "",      "",        "int", "uint",   "bit",
       "bool",   "angle",    "!",    "",     "&&",  "||",    "==",      "!=",  "<",      "<=",
       ">",      ">=",       "rotl", "rotr", "++",  "[]",    "[:]"});
  static_assert(kSpellings.size() == static_cast<std::size_t>(Op::slice) + 1);
  return kSpellings.at(static_cast<std::size_t>(op));
}

}  // namespace ketwarp::detail
