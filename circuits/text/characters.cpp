#include "circuits/text/characters.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

namespace ketwarp::detail {
namespace {

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> table((a.size() + 1) * width);
  const auto at = [&](std::size_t i, std::size_t j) -> std::size_t& { return table[(i * width) + j]; };
  const auto same = [&](std::size_t i, std::size_t j) { return to_upper(a[i - 1]) == to_upper(b[j - 1]); };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        at(i, j) = i + j;
        continue;
      }
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
    }
  }
  return at(a.size(), b.size());
}

}  // namespace

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {.code = lead, .bytes = 1};
  if (lead < 0xC2 || lead > 0xF4) return {};
  const std::size_t bytes = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (text.size() < bytes) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    if (starts_character(text[i])) return {};
    code = (code << 6U) | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast.at(bytes) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
  return {.code = code, .bytes = bytes};
}

bool is_unicode_space(char32_t code) {
  return code == 0xA0 || (code >= 0x2000 && code <= 0x200B) || code == 0x202F || code == 0x2060 ||
         code == 0x3000 || code == 0xFEFF;
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string result;
  while (!text.empty() && result.size() < limit) {
    const auto [code, bytes] = first_character(text);
    const bool is_control = (code < 0x20 && code != '\t') || (code >= 0x7F && code < 0xA0);
    result += is_control ? "?" : text.substr(0, bytes);
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return text.empty() ? result : result + "...";
}

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", printable(text)); }

std::string describe_character(std::string_view text) {
  const auto [code, bytes] = first_character(text);
  if (bytes == 0)
    return fmt::format("byte 0x{:02X}, which is not UTF-8", static_cast<unsigned char>(text[0]));
  if (code > ' ' && code < 0x7F) return fmt::format("character '{}'", text[0]);
  return fmt::format("character {} (U+{:04X})", in_quotes(text.substr(0, bytes)),
                     static_cast<unsigned>(code));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> names) {
  constexpr std::size_t kShown = 40;
  if (names.empty()) return "none";
  std::string result = printable(names[0]);
  for (std::size_t i = 1; i < std::min(names.size(), kShown); ++i) result += ", " + printable(names[i]);
  if (names.size() > kShown) result += fmt::format(" and {} more", names.size() - kShown);
  return result;
}

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongest = 64;
  if (name.size() > kLongest) return {};
  std::string_view best;
  std::size_t best_distance = std::min<std::size_t>((name.size() + 1) / 3, 2) + 1;
  for (const std::string_view candidate : candidates) {
    const auto [shorter, longer] = std::minmax({name.size(), candidate.size()});
    if (longer - shorter >= best_distance) continue;
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best.empty() ? std::string() : fmt::format("; did you mean {}?", in_quotes(best));
}

}  // namespace ketwarp::detail
