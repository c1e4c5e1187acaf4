// Conversions between the classical types.
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "circuits/expansion/classical/arithmetic.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
// An angle this wide that depends on parameters is left unrounded, so that it keeps its derivative.
constexpr int kLeastSmoothWidth = 32;

}  // namespace

void ClassicalArithmetic::require_constant(const Datum& x, Position position) {
  if (!x.number.is_constant()) throw NotStatic(position, "a classical decision depends on a parameter");
}

bool ClassicalArithmetic::truth(const Datum& x, Position position) const {
  require_constant(x, position);
  return !x.is_zero();
}

Value ClassicalArithmetic::to_value(const Datum& x, Position position) const {
  if (x.is(Kind::angle) && x.is_integer()) {
    const int exponent = -x.type.stored_bits();
    const double turns = x.wide != nullptr ? x.wide->to_real(exponent) : std::ldexp(x.number.real, exponent);
    return {.real = kTurn * turns, .truncation = x.number.truncation};
  }
  if (x.wide == nullptr) return x.number;
  const double real = x.wide->to_real();
  if (!std::isfinite(real)) {
    budget_->fail(position,
                  fmt::format("an integer of {} bits is out of range for a real number", x.wide->width()));
  }
  return Value::of_real(real);
}

Datum ClassicalArithmetic::cast(const Datum& x, ClassicalType type, Position position) {
  if (type.kind == Kind::real)
    return Datum::of_value(graph_->combine(Op::to_real, to_value(x, position), {}, position));
  if (type.kind == Kind::boolean) return Datum::of_truth(truth(x, position));
  if (type.kind == Kind::angle) return to_angle(x, type, position);
  if (type.kind == Kind::bits && x.is(Kind::real)) budget_->fail(position, "a float cannot become bits");
  return wrap(to_integer(x, position), type);
}

Datum ClassicalArithmetic::to_integer(const Datum& x, Position position) {
  require_constant(x, position);
  if (x.is_integer()) return {.number = x.number, .wide = x.wide};
  spend_on(0);
  Datum result = Datum::of_wide(WideInteger::of_real(x.number.real));
  result.number.truncation = x.number.truncation;
  return result;
}

Datum ClassicalArithmetic::wrap(const Datum& integer, ClassicalType type) {
  const auto width = static_cast<unsigned>(type.stored_bits());
  const bool is_signed = type.kind == Kind::signed_integer;
  if (integer.wide != nullptr || (width >= 64 && !is_signed && integer.is_negative())) {
    const WideInteger wide = integer.widened();
    spend_on(wide.limbs() + (width / 32));
    return Datum::of_wide(wide.wrapped(width, is_signed), type);
  }
  const unsigned spare = width < 64 ? 64 - width : 0;
  const std::uint64_t raised = static_cast<std::uint64_t>(integer.number.integer) << spare;
  // NOLINTNEXTLINE(*-signed-bitwise): it extends the sign.
  const std::int64_t extended = static_cast<std::int64_t>(raised) >> spare;
  Datum result = Datum::of_integer(is_signed ? extended : static_cast<std::int64_t>(raised >> spare), type);
  result.number.truncation = integer.number.truncation;
  return result;
}

Datum ClassicalArithmetic::to_angle(const Datum& x, ClassicalType type, Position position) {
  const int width = type.stored_bits();
  if (!x.number.is_constant()) {
    if (width < kLeastSmoothWidth) throw NotStatic(position, "a parameter is rounded to a narrow angle");
    const auto with_turn = [&](Op op, const Value& value) {
      return graph_->combine(op, value, Value::of_real(kTurn), position);
    };
    const Value turns = graph_->combine(Op::floor, with_turn(Op::divide, x.number), {}, position);
    return {.number = graph_->combine(Op::subtract, x.number, with_turn(Op::multiply, turns), position),
            .type = type};
  }
  if (x.is(Kind::bits) || (x.is(Kind::angle) && x.type.stored_bits() == width)) return wrap(x, type);

  spend_on(width / 32);
  if (x.is(Kind::angle)) {
    const WideInteger raised = x.widened() << static_cast<std::size_t>(width);
    spend_on(raised.limbs());
    return Datum::of_wide(raised >> static_cast<std::size_t>(x.type.stored_bits()), type);
  }
  // Bits finer than these are below any double that matters.
  const int resolved = std::min(width, 128);
  const double turns = std::fmod(to_value(x, position).real / kTurn, 1);
  const WideInteger steps = WideInteger::of_real(std::nearbyint(std::ldexp(turns, resolved)));
  Datum result = wrap(Datum::of_wide(steps << static_cast<std::size_t>(width - resolved)), type);
  result.number.truncation = x.number.truncation;
  return result;
}

}  // namespace ketwarp::detail
