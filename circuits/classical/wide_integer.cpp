#include "circuits/classical/wide_integer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Limbs = std::vector<std::uint32_t>;

constexpr std::uint32_t kBillion = 1'000'000'000;

std::uint32_t low_half(std::uint64_t word) { return static_cast<std::uint32_t>(word); }

unsigned digit_value(char digit) {
  if (is_digit(digit)) return digit - '0';
  return is_letter(digit) ? to_upper(digit) - 'A' + 10 : 36;
}

Limbs decimal_limbs(std::string_view digits) {
  Limbs limbs;
  for (std::size_t at = 0; at < digits.size(); at += 9) {
    std::uint64_t scale = 1;
    std::uint64_t carry = 0;
    for (const char digit : digits.substr(at, 9)) {
      scale *= 10;
      carry = (10 * carry) + digit_value(digit);
    }
    for (std::uint32_t& limb : limbs) {
      carry += limb * scale;
      limb = low_half(carry);
      carry >>= 32U;
    }
    if (carry != 0) limbs.push_back(low_half(carry));
  }
  return limbs;
}

}  // namespace

WideInteger::WideInteger(std::int64_t value)
    : WideInteger(Limbs{low_half(value), low_half(static_cast<std::uint64_t>(value) >> 32U)}) {}

WideInteger::WideInteger(Limbs limbs) : limbs_(std::move(limbs)) {
  while (limbs_.size() > 1 && limbs_.back() == ((limbs_[limbs_.size() - 2] >> 31U) != 0 ? ~0U : 0U))
    limbs_.pop_back();
}

WideInteger WideInteger::of_limbs(Limbs limbs) {
  limbs.push_back(0);
  return WideInteger(std::move(limbs));
}

WideInteger WideInteger::of_real(double finite) {
  if (std::abs(finite) < 0x1p63) return WideInteger(static_cast<std::int64_t>(finite));
  const int shift = std::ilogb(finite) - 60;
  return WideInteger(static_cast<std::int64_t>(std::ldexp(finite, -shift)))
         << static_cast<std::size_t>(shift);
}

std::optional<WideInteger> WideInteger::of_digits(std::string_view digits, unsigned base) {
  if (digits.empty() || std::ranges::any_of(digits, [&](char digit) { return digit_value(digit) >= base; }))
    return {};
  if (base == 10) return of_limbs(decimal_limbs(digits));
  const auto digit_bits = static_cast<std::size_t>(std::countr_zero(base));
  Limbs limbs((digits.size() * digit_bits / 32) + 2);
  for (std::size_t k = 0; k < digits.size(); ++k) {
    const std::size_t place = k * digit_bits;
    const std::uint64_t shifted = std::uint64_t{digit_value(digits[digits.size() - 1 - k])} << (place % 32);
    limbs[place / 32] |= low_half(shifted);
    limbs[(place / 32) + 1] |= low_half(shifted >> 32U);
  }
  return of_limbs(std::move(limbs));
}

std::size_t WideInteger::width() const {
  return (32 * (limbs_.size() - 1)) + std::bit_width(limbs_.back() ^ sign_limb());
}

std::int64_t WideInteger::popcount() const {
  std::int64_t count = 0;
  for (const std::uint32_t part : limbs_) count += std::popcount(part);
  return count;
}

std::optional<std::int64_t> WideInteger::narrow() const {
  if (limbs_.size() > 2) return {};
  return static_cast<std::int64_t>((std::uint64_t{limb(1)} << 32U) | limb(0));
}

double WideInteger::to_real(int exponent) const {
  const std::size_t dropped = std::max<std::size_t>(width(), 63) - 63;
  const WideInteger top = *this >> dropped;
  // The lowest bit stands for all those dropped, so that the conversion rounds only once.
  const WideInteger sticky = top | WideInteger((top << dropped) == *this ? 0 : 1);
  return std::ldexp(static_cast<double>(sticky.narrow().value_or(0)), static_cast<int>(dropped) + exponent);
}

std::string WideInteger::to_decimal() const {
  std::string text;
  for (Limbs rest = magnitude().limbs_; !rest.empty();) {
    std::uint64_t remainder = 0;
    for (std::size_t k = rest.size(); k-- > 0;) {
      remainder = (remainder << 32U) | rest[k];
      rest[k] = low_half(remainder / kBillion);
      remainder %= kBillion;
    }
    if (rest.back() == 0) rest.pop_back();
    for (int k = 0; k < 9; ++k, remainder /= 10) text += static_cast<char>('0' + (remainder % 10));
  }
  while (text.size() > 1 && text.back() == '0') text.pop_back();
  if (is_negative()) text += '-';
  std::ranges::reverse(text);
  return text;
}

WideInteger WideInteger::wrapped(std::size_t width, bool is_signed) const {
  const WideInteger high = WideInteger(-1) << width;
  return is_signed && bit(width - 1) ? *this | high : *this & ~high;
}

WideInteger WideInteger::operator~() const {
  WideInteger result = *this;
  for (std::uint32_t& part : result.limbs_) part = ~part;
  return result;
}

WideInteger WideInteger::operator+(const WideInteger& other) const {
  Limbs sum(std::max(limbs(), other.limbs()) + 1);
  std::uint64_t carry = 0;
  for (std::size_t k = 0; k < sum.size(); ++k, carry >>= 32U) {
    carry += std::uint64_t{limb(k)} + other.limb(k);
    sum[k] = low_half(carry);
  }
  return WideInteger(std::move(sum));
}

WideInteger WideInteger::operator*(const WideInteger& other) const {
  const Limbs x = magnitude().limbs_;
  const Limbs y = other.magnitude().limbs_;
  Limbs product(x.size() + y.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::uint64_t carry = 0;
    for (std::size_t j = 0; j < y.size(); ++j, carry >>= 32U) {
      carry += (std::uint64_t{x[i]} * y[j]) + product[i + j];
      product[i + j] = low_half(carry);
    }
    product[i + y.size()] = low_half(carry);
  }
  const WideInteger result = of_limbs(std::move(product));
  return is_negative() == other.is_negative() ? result : -result;
}

WideInteger WideInteger::operator/(const WideInteger& other) const {
  const WideInteger dividend = magnitude();
  const WideInteger divisor = other.magnitude();
  Limbs quotient(dividend.limbs());
  WideInteger remainder;
  for (std::size_t place = dividend.width(); place-- > 0;) {
    remainder = remainder << 1U;
    if (dividend.bit(place)) remainder.limbs_[0] |= 1U;
    if (remainder < divisor) continue;
    remainder = remainder - divisor;
    quotient[place / 32] |= 1U << (place % 32);
  }
  const WideInteger result = of_limbs(std::move(quotient));
  return is_negative() == other.is_negative() ? result : -result;
}

WideInteger WideInteger::operator&(const WideInteger& other) const {
  Limbs common(std::max(limbs(), other.limbs()));
  for (std::size_t k = 0; k < common.size(); ++k) common[k] = limb(k) & other.limb(k);
  return WideInteger(std::move(common));
}

WideInteger WideInteger::operator<<(std::size_t places) const {
  const std::size_t whole = places / 32;
  Limbs shifted(whole + limbs() + 1);
  for (std::size_t k = 0; k <= limbs(); ++k) {
    const std::uint64_t pair = (std::uint64_t{limb(k)} << 32U) | (k == 0 ? 0 : limb(k - 1));
    shifted[whole + k] = low_half(pair >> (32 - (places % 32)));
  }
  return WideInteger(std::move(shifted));
}

WideInteger WideInteger::operator>>(std::size_t places) const {
  const std::size_t whole = std::min(places / 32, limbs());
  Limbs shifted(limbs() - whole + 1);
  for (std::size_t k = 0; k < shifted.size(); ++k)
    shifted[k] = low_half(((std::uint64_t{limb(whole + k + 1)} << 32U) | limb(whole + k)) >> (places % 32));
  return WideInteger(std::move(shifted));
}

std::strong_ordering WideInteger::operator<=>(const WideInteger& other) const {
  if (is_negative() != other.is_negative()) return other.is_negative() <=> is_negative();
  std::size_t k = std::max(limbs(), other.limbs()) - 1;
  while (k > 0 && limb(k) == other.limb(k)) --k;
  return limb(k) <=> other.limb(k);
}

}  // namespace ketwarp::detail
