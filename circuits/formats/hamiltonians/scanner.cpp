#include "circuits/formats/hamiltonians/scanner.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/cell_splitter.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {

Scanner::Scanner(std::string text, std::string_view name)
    : text_(sources_.text(sources_.add(name, std::move(text)))) {}

bool Scanner::at_line_end() const { return at_end() || peek() == '\n' || peek() == '\r' || at_comment(); }

bool Scanner::at_comment() const { return (peek() == '#' || peek() == '`') && is_comment_line(rest()); }

bool Scanner::at_number() const { return is_digit(peek()) || (peek() == '.' && is_digit(peek(1))); }

bool Scanner::at_sign() const { return peek() == '+' || peek() == '-'; }

bool Scanner::at_coefficient() const {
  if (at_number() || rest().starts_with("np.")) return true;
  if (peek() != '(' && peek() != '[') return false;
  const std::size_t end = rest().find_first_not_of("0123456789.eE+-, \tijJ", 1);
  if (end == std::string_view::npos || peek(end) != (peek() == '(' ? ')' : ']')) return false;
  // Not OpenFermion's `[]`, `[0 1]` or `[i0]`.
  if (peek() == '[') return peek(end - 1) == 'j';
  return std::ranges::any_of(rest().substr(0, end), is_digit);
}

std::string_view Scanner::word() const {
  std::size_t length = 0;
  while (is_letter(peek(length)) || is_digit(peek(length)) || peek(length) == '_') ++length;
  return rest().substr(0, length);
}

std::string Scanner::describe_next() const {
  if (at_end()) return "end of file";
  if (at_line_end()) return "end of line";
  return word().empty() ? describe_character(rest()) : in_quotes(word());
}

bool Scanner::take(std::string_view token) {
  if (!rest().starts_with(token)) return false;
  advance(token.size());
  return true;
}

void Scanner::expect(std::string_view token, std::string_view purpose) {
  if (!take(token)) fail_expecting(fmt::format("'{}' {}", token, purpose));
}

void Scanner::skip_spaces() {
  while (!at_line_end() && is_space(peek())) advance();
}

void Scanner::skip_blank_lines() {
  for (skip_spaces(); !at_end() && at_line_end(); skip_spaces()) {
    at_ = at_comment() ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
  }
}

double Scanner::read_sign() {
  if (take("-")) return -1;
  take("+");
  return 1;
}

std::complex<double> Scanner::read_coefficient() {
  if (take("np.")) advance(word().size());
  const std::string_view closing = peek() == '[' ? "]" : ")";
  if (!take("(") && !take("[")) return read_unbracketed_coefficient();
  skip_spaces();
  std::complex<double> value = read_real_or_imaginary();
  skip_spaces();
  if (at_sign()) {
    value += read_real_or_imaginary();
  } else if (take(",")) {
    skip_spaces();
    value += read_real_or_imaginary() * std::complex<double>(0, 1);
  }
  skip_spaces();
  expect(closing, "to close the coefficient");
  return value;
}

// `0.5+0j Z0` is one term, and not a constant beside a term that vanishes.
std::complex<double> Scanner::read_unbracketed_coefficient() {
  const std::complex<double> first = read_real_or_imaginary();
  if (is_letter(text_[at_ - 1])) return first;
  const std::size_t end = at_;
  skip_spaces();
  if (at_sign()) {
    const double sign = read_sign();
    skip_spaces();
    if (at_number()) {
      const std::complex<double> second = read_real_or_imaginary();
      if (is_letter(text_[at_ - 1])) return first + (sign * second);
    }
  }
  at_ = end;
  return first;
}

std::complex<double> Scanner::read_real_or_imaginary() {
  const double sign = read_sign();
  skip_spaces();
  if (!at_number()) fail_expecting("a coefficient");
  double value = 0;
  const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
  const std::size_t start = std::exchange(at_, end - text_.data());
  if (error != std::errc())
    fail(start, fmt::format("coefficient {} is out of range", printable(since(start))));
  // Read as a factor, the i of `0.5i` would be the identity.
  if (take("j") || take("J") || (!is_digit(peek(1)) && take("i"))) return {0, sign * value};
  return sign * value;
}

std::string Scanner::warning(std::size_t offset, std::string_view message) const {
  return fmt::format("{}: warning: {}",
                     sources_.locate({.source = 0, .offset = static_cast<std::uint32_t>(offset)}), message);
}

void Scanner::fail(std::size_t offset, std::string_view message, ErrorKind kind) const {
  sources_.fail({.source = 0, .offset = static_cast<std::uint32_t>(offset)}, message, kind);
}

void Scanner::fail_expecting(std::string_view what) const {
  fail(at_, fmt::format("unexpected {}: expected {}", describe_next(), what));
}

}  // namespace ketwarp::detail
