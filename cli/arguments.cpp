#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ketwarp/error.hpp>

#include "circuits/text/characters.hpp"

namespace ketwarp::cli {
namespace {

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

void refuse(const std::string& message) { throw Error(ErrorKind::invalid_input, message); }

std::uint64_t parse_integer(std::string_view what, std::string_view text, std::uint64_t least,
                            std::uint64_t most) {
  const std::optional number = parse_whole_text<std::uint64_t>(text);
  if (!number || *number < least || *number > most) {
    refuse(fmt::format("{}: '{}' is not a whole number from {} to {}", what, text, least, most));
  }
  return *number;
}

double parse_real(std::string_view what, std::string_view text) {
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const std::optional number = parse_whole_text<double>(text.substr(has_plus ? 1 : 0));
  if (!number || !std::isfinite(*number)) refuse(fmt::format("{}: '{}' is not a finite number", what, text));
  return *number;
}

std::vector<int> parse_qubits(std::string_view what, std::string_view text, int qubits) {
  std::vector<int> listed;
  const auto read_qubit = [&](std::string_view word) {
    while (word.starts_with(' ')) word.remove_prefix(1);
    return static_cast<int>(parse_integer(what, word, 0, qubits - 1));
  };
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    start += item.size() + 1;
    const std::size_t dash = item.find('-', 1);
    const int first = read_qubit(item.substr(0, dash));
    const int last = dash == std::string_view::npos ? first : read_qubit(item.substr(dash + 1));
    if (last < first) refuse(fmt::format("{}: the range '{}' runs backwards", what, item));
    for (int qubit = first; qubit <= last; ++qubit) {
      if (std::ranges::count(listed, qubit) > 0) refuse(fmt::format("{} names qubit {} twice", what, qubit));
      listed.push_back(qubit);
    }
  }
  return listed;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::uint64_t> Arguments::integer(const std::string& name, std::uint64_t least,
                                                std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  return parse_integer(name, text(name), least, most);
}

std::optional<double> Arguments::tolerance(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const double value = parse_real(name, text(name));
  if (value < 0) refuse(fmt::format("{}: '{}' is negative", name, text(name)));
  return value;
}

std::optional<double> Arguments::positive(const std::string& name) const {
  const std::optional<double> value = tolerance(name);
  if (value == 0.0) refuse(name + " must be above 0");
  return value;
}

void Arguments::refuse_choice(const std::string& name, const std::vector<std::string_view>& words) const {
  refuse(fmt::format("{}: '{}' is not one of {}{}", name, text(name), fmt::join(words, ", "),
                     detail::suggestion(text(name), words)));
}

}  // namespace ketwarp::cli
