// Integers of any size, for the registers and literals that outgrow 64 bits.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::detail {

// Bit operations see two's complement, with the sign repeated for ever.
class WideInteger {
 public:
  explicit WideInteger(std::int64_t value = 0);
  // From 32-bit limbs, lowest first. It is never negative.
  [[nodiscard]] static WideInteger of_limbs(std::vector<std::uint32_t> limbs);
  // Rounded toward zero.
  [[nodiscard]] static WideInteger of_real(double finite);
  // The base is 2, 8, 10 or 16. Nothing if there is no digit, or a wrong one.
  [[nodiscard]] static std::optional<WideInteger> of_digits(std::string_view digits, unsigned base);

  [[nodiscard]] bool is_negative() const { return (limbs_.back() >> 31U) != 0; }
  [[nodiscard]] std::size_t limbs() const { return limbs_.size(); }
  // The number of bits below those that only repeat the sign.
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] bool bit(std::size_t place) const { return ((limb(place / 32) >> (place % 32)) & 1U) != 0; }
  [[nodiscard]] std::int64_t popcount() const;
  [[nodiscard]] std::optional<std::int64_t> narrow() const;
  // The value times 2^exponent; infinite if that is too large.
  [[nodiscard]] double to_real(int exponent = 0) const;
  [[nodiscard]] std::string to_decimal() const;
  // Its lowest `width` bits, read as an integer with or without a sign.
  [[nodiscard]] WideInteger wrapped(std::size_t width, bool is_signed) const;

  WideInteger operator~() const;
  WideInteger operator-() const { return ~*this + WideInteger(1); }
  WideInteger operator+(const WideInteger& other) const;
  WideInteger operator-(const WideInteger& other) const { return *this + -other; }
  WideInteger operator*(const WideInteger& other) const;
  // Rounds toward zero. The divisor is not 0.
  WideInteger operator/(const WideInteger& other) const;
  WideInteger operator&(const WideInteger& other) const;
  WideInteger operator|(const WideInteger& other) const { return ~(~*this & ~other); }
  WideInteger operator^(const WideInteger& other) const { return (*this | other) & ~(*this & other); }
  WideInteger operator<<(std::size_t places) const;
  WideInteger operator>>(std::size_t places) const;
  bool operator==(const WideInteger& other) const = default;
  std::strong_ordering operator<=>(const WideInteger& other) const;

 private:
  explicit WideInteger(std::vector<std::uint32_t> limbs);
  [[nodiscard]] std::uint32_t sign_limb() const { return is_negative() ? ~0U : 0U; }
  [[nodiscard]] std::uint32_t limb(std::size_t k) const {
    return k < limbs_.size() ? limbs_[k] : sign_limb();
  }
  [[nodiscard]] WideInteger magnitude() const { return is_negative() ? -*this : *this; }

  std::vector<std::uint32_t> limbs_;  // Lowest first, and as few as hold the sign.
};

}  // namespace ketwarp::detail
