#include "circuits/model/wide_integer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include <boost/multiprecision/cpp_int.hpp>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

// Boost's own operator leaves the sign set on a result of 0.
Integer complement(const Integer& value) { return -value - 1; }

unsigned digit_value(char digit) {
  if (is_digit(digit)) return digit - '0';
  return is_letter(digit) ? to_upper(digit) - 'A' + 10 : 36;
}

}  // namespace

struct WideInteger::Number {
  Integer value;
};

WideInteger::WideInteger(Number number) : number_(std::make_shared<const Number>(std::move(number))) {}
WideInteger::WideInteger(std::int64_t value) : WideInteger(Number{value}) {}

WideInteger WideInteger::of_limbs(const std::vector<std::uint32_t>& limbs) {
  Number number;
  if (!limbs.empty()) import_bits(number.value, limbs.rbegin(), limbs.rend(), 32);
  return WideInteger(std::move(number));
}

WideInteger WideInteger::of_real(double finite) { return WideInteger(Number{Integer(std::trunc(finite))}); }

std::optional<WideInteger> WideInteger::of_digits(std::string_view digits, unsigned base) {
  std::vector<unsigned> values;
  std::ranges::transform(digits, std::back_inserter(values), digit_value);
  if (values.empty() || std::ranges::max(values) >= base) return {};
  Number number;
  if (base != 10) {
    import_bits(number.value, values.begin(), values.end(), std::countr_zero(base));
  } else if (const std::size_t first = digits.find_first_not_of('0'); first != std::string_view::npos) {
    number.value = Integer(std::string(digits.substr(first)));  // A leading 0 would mean octal.
  }
  return WideInteger(std::move(number));
}

bool WideInteger::is_negative() const { return number_->value < 0; }

std::size_t WideInteger::width() const {
  const auto bits_of = [](const Integer& value) -> std::size_t { return value == 0 ? 0 : msb(value) + 1; };
  return is_negative() ? bits_of(complement(number_->value)) : bits_of(number_->value);
}

bool WideInteger::bit(std::size_t place) const {
  return is_negative() ? !bit_test(complement(number_->value), place) : bit_test(number_->value, place);
}

std::int64_t WideInteger::popcount() const {
  std::vector<std::uint64_t> words;
  export_bits(number_->value, std::back_inserter(words), 64);
  std::int64_t count = 0;
  for (const std::uint64_t word : words) count += std::popcount(word);
  return count;
}

std::optional<std::int64_t> WideInteger::narrow() const {
  using Limits = std::numeric_limits<std::int64_t>;
  if (number_->value < Limits::min() || number_->value > Limits::max()) return {};
  return number_->value.convert_to<std::int64_t>();
}

double WideInteger::to_real(int exponent) const {
  const std::size_t dropped = std::max<std::size_t>(width(), 63) - 63;
  const WideInteger top = *this >> dropped;
  // The lowest bit stands for all those dropped, so that the conversion rounds only once.
  const WideInteger sticky = top | WideInteger((top << dropped) == *this ? 0 : 1);
  return std::ldexp(static_cast<double>(sticky.narrow().value_or(0)), static_cast<int>(dropped) + exponent);
}

std::string WideInteger::to_decimal() const { return number_->value.str(); }

WideInteger WideInteger::wrapped(std::size_t width, bool is_signed) const {
  const WideInteger modulus = WideInteger(1) << width;
  const WideInteger low = *this & (modulus - WideInteger(1));
  return is_signed && low.bit(width - 1) ? low - modulus : low;
}

WideInteger WideInteger::operator~() const { return WideInteger(Number{complement(number_->value)}); }
WideInteger WideInteger::operator-() const { return WideInteger(Number{-number_->value}); }
WideInteger WideInteger::operator+(const WideInteger& other) const {
  return WideInteger(Number{number_->value + other.number_->value});
}
WideInteger WideInteger::operator-(const WideInteger& other) const {
  return WideInteger(Number{number_->value - other.number_->value});
}
WideInteger WideInteger::operator*(const WideInteger& other) const {
  return WideInteger(Number{number_->value * other.number_->value});
}
WideInteger WideInteger::operator/(const WideInteger& other) const {
  return WideInteger(Number{number_->value / other.number_->value});
}
WideInteger WideInteger::operator&(const WideInteger& other) const {
  return WideInteger(Number{number_->value & other.number_->value});
}
WideInteger WideInteger::operator|(const WideInteger& other) const {
  return WideInteger(Number{number_->value | other.number_->value});
}
WideInteger WideInteger::operator^(const WideInteger& other) const {
  return WideInteger(Number{number_->value ^ other.number_->value});
}
WideInteger WideInteger::operator<<(std::size_t places) const {
  return WideInteger(Number{number_->value << places});
}

// Boost 1.74 loses the sign of some negative numbers.
WideInteger WideInteger::operator>>(std::size_t places) const {
  if (is_negative()) return WideInteger(Number{complement(complement(number_->value) >> places)});
  return WideInteger(Number{number_->value >> places});
}

bool WideInteger::operator==(const WideInteger& other) const {
  return number_->value == other.number_->value;
}

std::strong_ordering WideInteger::operator<=>(const WideInteger& other) const {
  return number_->value.compare(other.number_->value) <=> 0;
}

}  // namespace ketwarp::detail
