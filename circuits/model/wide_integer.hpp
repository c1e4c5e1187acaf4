// Integers of any size, for the registers and literals that outgrow 64 bits.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::detail {

// Boost's cpp_int, whose headers are too heavy for every file that knows a circuit. Bit operations see two's
// complement, with the sign repeated for ever.
class WideInteger {
 public:
  explicit WideInteger(std::int64_t value = 0);
  // From 32-bit limbs, lowest first. It is never negative.
  [[nodiscard]] static WideInteger of_limbs(const std::vector<std::uint32_t>& limbs);
  // Rounded toward zero.
  [[nodiscard]] static WideInteger of_real(double finite);
  // The base is 2, 8, 10 or 16. Nothing if there is no digit, or a wrong one.
  [[nodiscard]] static std::optional<WideInteger> of_digits(std::string_view digits, unsigned base);

  [[nodiscard]] bool is_negative() const;
  // How many words of 32 bits hold it with its sign: the measure of work on it.
  [[nodiscard]] std::size_t limbs() const { return (width() / 32) + 1; }
  // The number of bits below those that only repeat the sign.
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] bool bit(std::size_t place) const;
  [[nodiscard]] std::int64_t popcount() const;
  [[nodiscard]] std::optional<std::int64_t> narrow() const;
  // The value times 2^exponent; infinite if that is too large.
  [[nodiscard]] double to_real(int exponent = 0) const;
  [[nodiscard]] std::string to_decimal() const;
  // Its lowest `width` bits, read as an integer with or without a sign.
  [[nodiscard]] WideInteger wrapped(std::size_t width, bool is_signed) const;

  WideInteger operator~() const;
  WideInteger operator-() const;
  WideInteger operator+(const WideInteger& other) const;
  WideInteger operator-(const WideInteger& other) const;
  WideInteger operator*(const WideInteger& other) const;
  // Rounds toward zero. The divisor is not 0.
  WideInteger operator/(const WideInteger& other) const;
  WideInteger operator&(const WideInteger& other) const;
  WideInteger operator|(const WideInteger& other) const;
  WideInteger operator^(const WideInteger& other) const;
  WideInteger operator<<(std::size_t places) const;
  WideInteger operator>>(std::size_t places) const;
  bool operator==(const WideInteger& other) const;
  std::strong_ordering operator<=>(const WideInteger& other) const;

 private:
  struct Number;
  explicit WideInteger(Number number);

  std::shared_ptr<const Number> number_;
};

}  // namespace ketwarp::detail
