// UTF-8 and small pieces of wording, shared by the readers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ketwarp::detail {

inline constexpr std::string_view kUnicodeMinus = "\xE2\x88\x92";

// Unlike <cctype>, these ignore the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; }

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  // 0 if the text does not start with valid UTF-8.
};
[[nodiscard]] Character first_character(std::string_view text);
// Spaces and zero-width marks outside ASCII, which arrive with pasted text.
[[nodiscard]] bool is_unicode_space(char32_t code);

// Valid UTF-8 without control characters, cut after about `limit` bytes.
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = 120);
[[nodiscard]] std::string in_quotes(std::string_view text);
// The first character of `text` for a message, with its code if it may be hard to see.
[[nodiscard]] std::string describe_character(std::string_view text);
// "1 qubit", "2 qubits"
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
// "a, b, c", cut short if long; "none" if empty.
[[nodiscard]] std::string listed(std::span<const std::string> names);
// "; did you mean 'x'?" for the nearest candidate, or nothing if none is near.
[[nodiscard]] std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace ketwarp::detail
