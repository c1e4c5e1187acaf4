#include "circuits/model/angles/formula.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace ketwarp::detail {
namespace {

// An eigenvalue of -1 has phase +pi, on whichever side of the cut rounding left it.
double principal_phase(double phase) {
  constexpr double kCutWidth = 1e-13;
  const double reduced =
      std::abs(phase) <= std::numbers::pi ? phase : std::atan2(std::sin(phase), std::cos(phase));
  return reduced < kCutWidth - std::numbers::pi ? reduced + (2 * std::numbers::pi) : reduced;
}

}  // namespace

double compute(Op op, double x, double y) {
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
    default: return std::numeric_limits<double>::quiet_NaN();
  }
}

Slopes slopes(Op op, double x, double y, double result) {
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
