#include "circuits/expansion/classical/arithmetic.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace ketwarp::detail {
namespace {

bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

// Whether AngleGraph gives the exact result for these narrow integers, with no overflow.
bool stays_narrow(Op op, std::int64_t x, std::int64_t y) {
  const auto within = [](std::int64_t n, std::int64_t bound) { return n > -bound && n < bound; };
  std::int64_t product = 0;
  if (op == Op::multiply) return !__builtin_mul_overflow(x, y, &product);
  if (op == Op::power) return within(x, 2) || (within(x, 3) && y < 62) || (within(x, 32768) && y <= 4);
  return within(x, 0x4000'0000'0000'0000) && within(y, 0x4000'0000'0000'0000);
}

// That of the wider operand. A plain integer takes the other's type if it fits.
ClassicalType type_of_bitwise(const Datum& x, const Datum& y) {
  if (x.has_width() && y.has_width()) return x.type.stored_bits() >= y.type.stored_bits() ? x.type : y.type;
  const Datum& sized = x.has_width() ? x : y;
  const Datum& plain = x.has_width() ? y : x;
  const int room = sized.type.stored_bits() - (sized.is(ClassicalType::Kind::signed_integer) ? 1 : 0);
  // NOLINTBEGIN(*-signed-bitwise): it keeps the sign.
  const bool fits = plain.wide != nullptr
                        ? std::cmp_less_equal(plain.wide->width(), room)
                        : (plain.number.integer >> std::min(room, 63)) == (plain.is_negative() ? -1 : 0);
  // NOLINTEND(*-signed-bitwise)
  return fits ? sized.type : ClassicalType{};
}

}  // namespace

Datum ClassicalArithmetic::unary(const Term& term, const Datum& x) {
  const Position position = term.position;
  switch (term.op) {
    case Op::to_real:
    case Op::to_signed:
    case Op::to_unsigned:
    case Op::to_bits:
    case Op::to_bool:
    case Op::to_angle: return cast(x, type_of_cast(term), position);
    case Op::to_integer: return to_integer(x, position);
    case Op::logical_not: return Datum::of_truth(!truth(x, position));
    case Op::complement:
      require_bits(term.op, x, position);
      return combine_bits(Op::bit_xor, x, Datum::of_integer(-1), position);
    case Op::popcount: {
      require_bits(term.op, x, position);
      if (x.is_negative() && !x.has_width())
        budget_->fail(position, "an operand of 'popcount' is out of range");
      const WideInteger bits =
          (x.is_negative() ? wrap(x, {.kind = Kind::bits, .width = x.type.width}) : x).widened();
      spend_on(bits.limbs());
      return Datum::of_integer(bits.popcount());
    }
    case Op::negate:
      if (x.is(Kind::real)) break;
      return binary(Op::multiply, x, Datum::of_integer(-1), position);
    case Op::abs:
      if (!x.is_integer()) break;
      return x.is_negative() ? combine_integers(Op::multiply, x, Datum::of_integer(-1), position) : x;
    default: break;
  }
  return Datum::of_value(graph_->combine(term.op, to_value(x, position), {}, position));
}

Datum ClassicalArithmetic::binary(Op op, const Datum& x, const Datum& y, Position position) {
  if (is_comparison(op)) return Datum::of_truth(compare(op, x, y, position));
  if (op == Op::logical_and) return Datum::of_truth(truth(x, position) && truth(y, position));
  if (op == Op::logical_or) return Datum::of_truth(truth(x, position) || truth(y, position));
  if (op >= Op::bit_and) {
    require_bits(op, x, position);
    require_bits(op, y, position);
    if (op == Op::join) return join(x, y, position);
    if (op == Op::rotate_left || op == Op::rotate_right) return rotate(op, x, y, position);
    return op >= Op::shift_left ? shift(op, x, y, position) : combine_bits(op, x, y, position);
  }
  if (x.is(Kind::angle) || y.is(Kind::angle)) return combine_angles(op, x, y, position);
  const bool is_real =
      !x.is_integer() || !y.is_integer() || op == Op::divide || (op == Op::power && y.is_negative());
  return is_real ? combine_reals(op, x, y, position) : combine_integers(op, x, y, position);
}

Datum ClassicalArithmetic::combine_reals(Op op, const Datum& x, const Datum& y, Position position) {
  return Datum::of_value(graph_->combine(op, to_value(x, position), to_value(y, position), position));
}

Datum ClassicalArithmetic::combine_integers(Op op, const Datum& x, const Datum& y, Position position) {
  if (x.wide == nullptr && y.wide == nullptr && stays_narrow(op, x.number.integer, y.number.integer))
    return Datum::of_value(graph_->combine(op, x.number, y.number, position));
  return combine_wide(op, x.widened(), y.widened(), position);
}

Datum ClassicalArithmetic::combine_wide(Op op, const WideInteger& x, const WideInteger& y,
                                        Position position) {
  spend_on(x.limbs() + y.limbs());
  if (op == Op::add) return Datum::of_wide(x + y);
  if (op == Op::subtract) return Datum::of_wide(x - y);
  if (op == Op::multiply) return Datum::of_wide(product(x, y, position));
  if (op == Op::power) {
    const std::optional<std::int64_t> exponent = y.narrow();
    // The base may be 0, 1 or -1 whatever the exponent.
    if (x.width() > 1 || x == WideInteger(-2))
      check_width(
          exponent && *exponent <= kMaxBits ? *exponent * std::max<std::size_t>(x.width() - 1, 1) : ~0ULL,
          position);
    WideInteger result(1);
    for (std::size_t place = y.width(); place-- > 0;) {
      result = product(result, result, position);
      if (y.bit(place)) result = product(result, x, position);
    }
    return Datum::of_wide(result);
  }

  if (y == WideInteger()) budget_->fail(position, "division by zero");
  budget_->spend(x.width() * (32 + y.limbs()));
  const WideInteger quotient = x / y;
  const WideInteger remainder = x - (quotient * y);
  Datum result = Datum::of_wide(op == Op::remainder ? remainder : quotient);
  if (op != Op::remainder && remainder != WideInteger()) result.number.truncation = position;
  return result;
}

WideInteger ClassicalArithmetic::product(const WideInteger& x, const WideInteger& y, Position position) {
  check_width(x.width() + y.width(), position);
  spend_on(x.limbs() + y.limbs() + (x.limbs() * y.limbs() / 4));
  return x * y;
}

// Sums, and multiples by integers, wrap around. With a real factor the angle is a real.
Datum ClassicalArithmetic::combine_angles(Op op, const Datum& x, const Datum& y, Position position) {
  const bool are_both = x.is(Kind::angle) && y.is(Kind::angle);
  const Datum& wider = (are_both ? x.type.stored_bits() >= y.type.stored_bits() : x.is(Kind::angle)) ? x : y;
  const Datum& other = &wider == &x ? y : x;
  const bool is_sum = op == Op::add || op == Op::subtract;
  const bool is_ratio = are_both && op == Op::divide_typed;
  const bool is_scaled =
      !are_both && other.is_integer() && (op == Op::multiply || (op == Op::divide_typed && &wider == &x));
  if (!is_sum && !is_ratio && !is_scaled) return combine_reals(op, x, y, position);

  if (is_ratio) {
    require_constant(x, position);
    require_constant(y, position);
  } else if (!x.number.is_constant() || !y.number.is_constant()) {
    return to_angle(combine_reals(op, x, y, position), wider.type, position);
  }
  Datum steps = is_scaled ? combine_integers(op, x, y, position)
                          : combine_integers(op, to_angle(x, wider.type, position),
                                             to_angle(y, wider.type, position), position);
  steps.number.truncation = {};
  return is_ratio ? steps : wrap(steps, wider.type);
}

Datum ClassicalArithmetic::combine_bits(Op op, const Datum& x, const Datum& y, Position position) {
  const ClassicalType type = type_of_bitwise(x, y);
  Datum result;
  if (x.wide == nullptr && y.wide == nullptr) {
    result.number = graph_->combine(op, x.number, y.number, position);
  } else {
    const WideInteger a = x.widened();
    const WideInteger b = y.widened();
    spend_on(a.limbs() + b.limbs());
    result = Datum::of_wide(op == Op::bit_and ? a & b : op == Op::bit_or ? a | b : a ^ b);
  }
  return type == ClassicalType{} ? result : wrap(result, type);
}

Datum ClassicalArithmetic::shift(Op op, const Datum& x, const Datum& y, Position position) {
  if (y.is_negative())
    budget_->fail(position, fmt::format("'{}' cannot shift by a negative count", spelling(op)));
  // No integer is this wide, so a longer shift does the same.
  const std::int64_t most = x.has_width() ? x.type.stored_bits() : 4 * kMaxBits;
  const std::int64_t places = y.wide != nullptr ? most : std::min(y.number.integer, most);
  Datum result;
  if (x.wide == nullptr && places < 31 && std::abs(x.number.real) < 0x1p31) {
    result.number = graph_->combine(op, x.number, Value::of_integer(places), position);
  } else {
    const WideInteger wide = x.widened();
    const auto count = static_cast<std::size_t>(places);
    if (op == Op::shift_left && !x.has_width()) check_width(wide.width() + count, position);
    spend_on(wide.limbs() + (count / 32));
    result = Datum::of_wide(op == Op::shift_left ? wide << count : wide >> count);
  }
  return x.has_width() ? wrap(result, x.type) : result;
}

Datum ClassicalArithmetic::rotate(Op op, const Datum& x, const Datum& y, Position position) {
  if (!x.has_width())
    budget_->fail(position, fmt::format("'{}' takes bits, or an integer with a width", spelling(op)));
  const int width = x.type.stored_bits();
  const std::int64_t turn =
      combine_integers(Op::remainder, y, Datum::of_integer(width), position).number.integer;
  const std::int64_t left = (width + (op == Op::rotate_left ? turn : -turn)) % width;
  const Datum bits = wrap(x, {.kind = Kind::bits, .width = width});
  return wrap(combine_bits(Op::bit_or, shift(Op::shift_left, bits, Datum::of_integer(left), position),
                           shift(Op::shift_right, bits, Datum::of_integer(width - left), position), position),
              x.type);
}

Datum ClassicalArithmetic::join(const Datum& x, const Datum& y, Position position) {
  if (!x.is(Kind::bits) || !y.is(Kind::bits)) budget_->fail(position, "'++' joins only bits");
  const ClassicalType type = {.kind = Kind::bits, .width = x.type.stored_bits() + y.type.stored_bits()};
  check_width(type.width, position);
  return combine_bits(Op::bit_or,
                      shift(Op::shift_left, wrap(y, type), Datum::of_integer(x.type.stored_bits()), position),
                      x, position);
}

bool ClassicalArithmetic::compare(Op op, const Datum& x, const Datum& y, Position position) {
  require_constant(x, position);
  require_constant(y, position);
  const bool has_angle = x.is(Kind::angle) || y.is(Kind::angle);
  std::partial_ordering order = std::partial_ordering::equivalent;
  if (has_angle && (op == Op::equal || op == Op::not_equal)) {
    if (!combine_angles(Op::subtract, x, y, position).is_zero()) order = std::partial_ordering::unordered;
  } else if (has_angle || !x.is_integer() || !y.is_integer()) {
    order = to_value(x, position).real <=> to_value(y, position).real;
  } else if (x.wide == nullptr && y.wide == nullptr) {
    order = x.number.integer <=> y.number.integer;
  } else {
    const WideInteger a = x.widened();
    const WideInteger b = y.widened();
    spend_on((a.limbs() + b.limbs()) / 8);
    order = a <=> b;
  }
  switch (op) {
    case Op::equal: return std::is_eq(order);
    case Op::not_equal: return std::is_neq(order);
    case Op::less: return std::is_lt(order);
    case Op::less_equal: return std::is_lteq(order);
    case Op::greater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

// With room for 2 ** kMaxBits, from which the largest value of the widest register is written.
void ClassicalArithmetic::check_width(std::uint64_t bits, Position position) const {
  if (bits <= kMaxBits + 2) return;
  budget_->fail(position,
                fmt::format("the result is too large: the limit of an integer is {} bits", kMaxBits),
                ErrorKind::unsupported);
}

void ClassicalArithmetic::require_bits(Op op, const Datum& x, Position position) const {
  if (x.is(Kind::real)) {
    budget_->fail(position, fmt::format("'{}' takes only integers{}", spelling(op),
                                        op == Op::bit_xor ? "; in OpenQASM 3 a power is written '**'" : ""));
  }
  require_constant(x, position);
}

}  // namespace ketwarp::detail
