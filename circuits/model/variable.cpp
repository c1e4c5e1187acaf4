#include "circuits/model/variable.hpp"

#include <algorithm>
#include <array>

namespace ketwarp::detail {
namespace {

// In the order of ClassicalType::Kind.
constexpr std::array kCasts = {Op::to_signed, Op::to_unsigned, Op::to_bits,
                               Op::to_bool,   Op::to_angle,    Op::to_real};

}  // namespace

int ClassicalType::stored_bits() const {
  if (kind == Kind::real) return 0;
  if (width != 0) return width;
  if (kind == Kind::bits || kind == Kind::boolean) return 1;
  // Finer than a double, and narrow enough that the sum of two angles is a 64-bit integer.
  return kind == Kind::angle ? 62 : 64;
}

Term ClassicalType::cast(Position position) const {
  return {.op = kCasts.at(static_cast<std::size_t>(kind)), .position = position, .integer = width};
}

std::string ClassicalType::name() const {
  std::string text(spelling(cast().op));
  if (width != 0) text.append("[").append(std::to_string(width)).append("]");
  return text;
}

ClassicalType type_of_cast(const Term& cast) {
  return {.kind = static_cast<ClassicalType::Kind>(std::ranges::find(kCasts, cast.op) - kCasts.begin()),
          .width = static_cast<int>(cast.integer)};
}

int Variable::elements() const {
  int count = 1;
  for (const int size : dimensions) count *= size;
  return count;
}

}  // namespace ketwarp::detail
