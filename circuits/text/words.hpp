// Small operations on words of ASCII, whatever the locale.
#pragma once

#include <string>
#include <string_view>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {

// A part of `text` even if empty, so that it still tells a position.
constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

}  // namespace ketwarp::detail
