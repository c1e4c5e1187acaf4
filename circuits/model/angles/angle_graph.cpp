#include "circuits/model/angles/angle_graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

using MaybeInteger = std::optional<std::int64_t>;

bool is_bitwise(Op op) { return op == Op::complement || op == Op::popcount || op >= Op::bit_and; }

bool is_division(Op op) { return op == Op::divide || op == Op::divide_typed || op == Op::remainder; }

MaybeInteger product(std::int64_t x, std::int64_t y) {
  std::int64_t result = 0;
  return __builtin_mul_overflow(x, y, &result) ? MaybeInteger() : result;
}

MaybeInteger integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0) return {};
  if (base >= -1 && base <= 1 && exponent > 2) exponent = 2 - (exponent % 2);
  MaybeInteger result = 1;
  for (; result && exponent > 0; --exponent) result = product(*result, base);
  return result;
}

// Nothing if the result is not a 64-bit integer: `pi / 2 ** 70` then goes on in real numbers.
// NOLINTBEGIN(*-signed-bitwise): OpenQASM defines these on signed integers.
MaybeInteger combine_integers(Op op, std::int64_t x, std::int64_t y) {
  std::int64_t result = 0;
  const bool is_shift_in_range = y >= 0 && y < 63;
  switch (op) {
    case Op::negate: return product(x, -1);
    case Op::abs: return product(x, x < 0 ? -1 : 1);
    case Op::to_integer: return x;
    case Op::complement: return ~x;
    case Op::popcount: return x < 0 ? MaybeInteger() : std::popcount(static_cast<std::uint64_t>(x));
    case Op::add: return __builtin_add_overflow(x, y, &result) ? MaybeInteger() : result;
    case Op::subtract: return __builtin_sub_overflow(x, y, &result) ? MaybeInteger() : result;
    case Op::multiply: return product(x, y);
    case Op::divide_typed: return y == -1 ? product(x, -1) : x / y;
    case Op::remainder: return y == -1 ? 0 : x % y;
    case Op::power: return integer_power(x, y);
    case Op::bit_and: return x & y;
    case Op::bit_or: return x | y;
    case Op::bit_xor: return x ^ y;
    case Op::shift_left: return is_shift_in_range ? product(x, std::int64_t{1} << y) : MaybeInteger();
    case Op::shift_right: return is_shift_in_range ? x >> y : MaybeInteger();
    default: return {};
  }
}
// NOLINTEND(*-signed-bitwise)

std::size_t hash_of(const AngleGraph::Node& node) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  auto hash = std::bit_cast<std::uint64_t>(node.real);
  for (const int part : {static_cast<int>(node.op), node.x, node.y}) {
    hash = (hash + static_cast<std::uint64_t>(part)) * kOdd;
    hash ^= hash >> 32U;
  }
  return hash;
}

bool are_equal(const AngleGraph::Node& a, const AngleGraph::Node& b) {
  return a.op == b.op && a.x == b.x && a.y == b.y &&
         std::bit_cast<std::uint64_t>(a.real) == std::bit_cast<std::uint64_t>(b.real);
}

}  // namespace

bool Value::is_whole() const {
  return is_integer || (is_constant() && std::abs(real) < 0x1p53 && real == std::trunc(real));
}

Value AngleGraph::evaluate(const Formula& formula, std::span<const Value> locals) {
  stack_.clear();
  for (const Term& term : formula) {
    if (term.op == Op::integer) {
      stack_.push_back(Value::of_integer(term.integer));
    } else if (term.op == Op::real) {
      stack_.push_back(Value::of_real(term.real));
    } else if (term.op == Op::local) {
      stack_.push_back(locals[term.integer]);
    } else if (term.op == Op::parameter) {
      stack_.push_back(parameter(term));
    } else if (is_classical(term.op)) {
      sources_->fail(term.position, "a classical value cannot be used here", ErrorKind::unsupported);
    } else if (arity(term.op) == 1) {
      stack_.back() = combine(term.op, stack_.back(), {}, term.position);
    } else {
      const Value y = stack_.back();
      stack_.pop_back();
      stack_.back() = combine(term.op, stack_.back(), y, term.position);
    }
  }
  return stack_.back();
}

Value AngleGraph::combine(Op op, const Value& x, const Value& y, Position position) {
  Value result = combine_values(op, x, arity(op) == 2 ? y : Value::of_integer(0), position);
  if (!result.truncation.is_known())
    result.truncation = x.truncation.is_known() ? x.truncation : y.truncation;
  return result;
}

Value AngleGraph::combine_values(Op op, const Value& x, const Value& y, Position position) {
  if (is_division(op) && y.is_constant() && y.real == 0) sources_->fail(position, "division by zero");
  if (x.is_integer && y.is_integer) {
    if (const MaybeInteger integer = combine_integers(op, x.integer, y.integer)) {
      Value result = Value::of_integer(*integer);
      if (op == Op::divide_typed && y.integer != -1 && x.integer % y.integer != 0)
        result.truncation = position;
      return result;
    }
    if (is_bitwise(op))
      sources_->fail(position, fmt::format("an operand of '{}' is out of range", spelling(op)));
  }
  if (is_bitwise(op)) {
    sources_->fail(position, fmt::format("'{}' takes only integers{}", spelling(op),
                                         op == Op::bit_xor ? "; in OpenQASM 3 a power is written '**'" : ""));
  }
  if (x.is_constant() && y.is_constant()) return combine_reals(op, x.real, y.real, position);
  if (op == Op::to_real) return x;
  if (op == Op::to_integer) {
    sources_->fail(position, "a cast of a parameter to an integer is not supported", ErrorKind::unsupported);
  }
  const int first = node_of(x, position);
  const int second = arity(op) == 2 ? node_of(y, position) : first;
  return {
      .node = intern(
          {.op = op == Op::divide_typed ? Op::divide : op, .x = first, .y = second, .position = position})};
}

Value AngleGraph::combine_reals(Op op, double x, double y, Position position) const {
  const double result = compute(op, x, y);
  if (!std::isfinite(result)) {
    if (op == Op::power && x == 0) sources_->fail(position, "division by zero: 0 to a negative power");
    sources_->fail(position, arity(op) == 1
                                 ? fmt::format("{}({}) is not a finite real number", spelling(op), x)
                                 : fmt::format("{} {} {} is not a finite real number", x, spelling(op), y));
  }
  if (op != Op::to_integer) return Value::of_real(result);
  if (std::abs(result) >= 0x1p63) sources_->fail(position, fmt::format("{} is too large for an integer", x));
  return Value::of_integer(static_cast<std::int64_t>(result));
}

int AngleGraph::intern(const Node& node) {
  if (2 * nodes_.size() >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(4 * buckets_.size(), 16), Value::kNoNode);
    for (int k = 0; k < std::ssize(nodes_); ++k) bucket_of(nodes_[k]) = k;
  }
  int& bucket = bucket_of(node);
  if (bucket != Value::kNoNode) return bucket;
  if (nodes_.size() == kMaxAngleNodes) {
    sources_->fail(node.position,
                   fmt::format("the angles take more than {} operations on parameters", kMaxAngleNodes),
                   ErrorKind::unsupported);
  }
  bucket = static_cast<int>(nodes_.size());
  nodes_.push_back(node);
  return bucket;
}

// The bucket that holds an equal node, or else the empty one where it belongs.
int& AngleGraph::bucket_of(const Node& node) {
  for (std::size_t at = hash_of(node);; ++at) {
    int& bucket = buckets_[at & (buckets_.size() - 1)];
    if (bucket == Value::kNoNode || are_equal(nodes_[bucket], node)) return bucket;
  }
}

int AngleGraph::node_of(const Value& value, Position position) {
  return value.is_constant() ? intern({.op = Op::real, .real = value.real, .position = position})
                             : value.node;
}

}  // namespace ketwarp::detail
