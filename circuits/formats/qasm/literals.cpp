// Numbers and strings of bits.
#include <charconv>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/expression_parser.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

void check_length(const Lexer& lexer, const Token& literal, std::size_t digits, int base) {
  const std::size_t most = base == 10 ? kMaxDecimalDigits : kMaxBits / (base == 2 ? 1 : base == 8 ? 3 : 4);
  if (digits <= most) return;
  lexer.fail(literal.position, fmt::format("this literal is past the limit of {} digits", most),
             ErrorKind::unsupported);
}

}  // namespace

Term integer_term(CircuitTree& tree, WideInteger integer, Position position) {
  if (const auto narrow = integer.narrow())
    return {.op = Op::integer, .position = position, .integer = *narrow};
  tree.wide_integers.push_back(std::move(integer));
  return {.op = Op::wide_integer, .position = position, .integer = std::ssize(tree.wide_integers) - 1};
}

Term number_term(const Lexer& lexer, const Token& number, CircuitTree* tree) {
  std::string_view digits = number.text;
  std::string without_underscores;
  if (digits.find('_') != std::string_view::npos) {
    without_underscores = digits;
    std::erase(without_underscores, '_');
    digits = without_underscores;
  }
  const char prefix = digits.size() > 1 && digits[0] == '0' ? to_upper(digits[1]) : '0';
  const int base = prefix == 'X' ? 16 : prefix == 'O' ? 8 : prefix == 'B' ? 2 : 10;
  if (base != 10) digits.remove_prefix(2);
  const char* begin = digits.data();
  const char* end = begin + digits.size();

  Term term = {.op = Op::integer, .position = number.position};
  const auto read = std::from_chars(begin, end, term.integer, base);
  if (read.ec == std::errc() && read.ptr == end) return term;
  if (read.ptr == end && tree != nullptr) {
    check_length(lexer, number, digits.size(), base);
    if (std::optional<WideInteger> wide = WideInteger::of_digits(digits, base))
      return integer_term(*tree, std::move(*wide), number.position);
  }
  term = {.op = Op::real, .position = number.position};
  if (base == 10 && std::from_chars(begin, end, term.real).ec == std::errc()) return term;
  lexer.fail(number.position, fmt::format("the number {} is {}out of range", printable(number.text),
                                          base == 10 ? "" : "malformed or "));
}

Formula bit_string(const Lexer& lexer, const Token& string, CircuitTree& tree) {
  std::string digits(string.text.substr(1, string.text.size() - 2));
  std::erase(digits, '_');
  check_length(lexer, string, digits.size(), 2);
  std::optional<WideInteger> value = WideInteger::of_digits(digits, 2);
  if (!value)
    lexer.fail(string.position, fmt::format("{} is not a string of 0s and 1s", printable(string.text)));
  return {integer_term(tree, std::move(*value), string.position),
          {.op = Op::to_bits, .position = string.position, .integer = std::ssize(digits)}};
}

}  // namespace ketwarp::detail
