#include "bindings/c/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>

#include <fmt/format.h>

#include "bindings/c/guard.hpp"

namespace ketwarp::c {
namespace {

template <class Number>
void parse_number(std::string_view name, std::string_view word, Number& field, std::string_view kind) {
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), field);
  if (error != std::errc() || stop != word.data() + word.size())
    refuse(name, fmt::format("must be {}, not '{}'", kind, word));
}

}  // namespace

std::size_t place_among(std::span<const std::string_view> words, std::string_view word,
                        std::string_view name) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    refuse(name, fmt::format("must be one of {}, not '{}'", fmt::join(words, ", "), word));
  return found - words.begin();
}

Settings::Settings(const char* text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  std::string_view rest = text == nullptr ? "" : text;
  for (std::size_t start = 0; (start = rest.find_first_not_of(kSpaces)) != std::string_view::npos;) {
    rest.remove_prefix(start);
    std::string_view pair = rest.substr(0, rest.find_first_of(kSpaces));
    const std::size_t equals = pair.find('=');
    // A value in quotes, such as a path, may hold spaces.
    const bool is_quoted = equals < pair.size() - 1 && pair[equals + 1] == '"';
    if (is_quoted) pair = rest.substr(0, rest.find('"', equals + 2));
    if (is_quoted && pair.size() == rest.size()) refuse("options", "has a quote that is not closed");
    rest.remove_prefix(pair.size() + (is_quoted ? 1 : 0));
    const std::size_t value = equals + (is_quoted ? 2 : 1);
    if (equals == 0 || equals == std::string_view::npos || value >= pair.size())
      refuse("options", fmt::format("holds '{}', which is not of the form name=value", pair));
    if (!given_.emplace(pair.substr(0, equals), pair.substr(value)).second)
      refuse("options", fmt::format("sets '{}' twice", pair.substr(0, equals)));
  }
}

std::string_view Settings::take(std::string_view name) {
  known_.push_back(name);
  const auto node = given_.extract(name);
  return node.empty() ? std::string_view() : node.mapped();
}

std::uint64_t Settings::number(std::string_view name, std::uint64_t otherwise, std::uint64_t most) {
  const std::string_view word = take(name);
  if (word.empty()) return otherwise;
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || stop != word.data() + word.size() || value > most)
    refuse(name, fmt::format("must be a whole number from 0 to {}, not '{}'", most, word));
  return value;
}

void Settings::parse(std::string_view name, std::string_view word, bool& field) {
  field = place_among(std::array<std::string_view, 2>{"yes", "no"}, word, name) == 0;
}
void Settings::parse(std::string_view name, std::string_view word, int& field) {
  parse_number(name, word, field, "a whole number");
}
void Settings::parse(std::string_view name, std::string_view word, std::uint64_t& field) {
  parse_number(name, word, field, "a whole number from 0");
}
void Settings::parse(std::string_view name, std::string_view word, double& field) {
  parse_number(name, word, field, "a number");
}

bool Settings::is_any(std::string_view name) {
  const auto found = given_.find(name);
  return found != given_.end() && found->second == "any" && !take(name).empty();
}

void Settings::finish() const {
  if (given_.empty()) return;
  refuse(given_.begin()->first, fmt::format("is not an option here; those are {}", fmt::join(known_, ", ")));
}

Options Settings::finish_simulation() {
  Options options;
  options.backend = choice("backend", kBackends);
  options.precision = choice("precision", kPrecisions);
  options.space = choice("space", kSpaces);
  options.compilation = choice("compile", kCompilations);
  options.device = static_cast<int>(number("device", 0, INT_MAX));
  options.threads = static_cast<int>(number("threads", 0, INT_MAX));
  options.progress = scope_goes_on();
  finish();
  return options;
}

}  // namespace ketwarp::c
