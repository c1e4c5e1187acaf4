// Reads sums such as `0.5 Z0 Z1 - X2 + 1.25`.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/pauli_sum.hpp>

#include "circuits/text/characters.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {
namespace {

class PauliReader {
 public:
  PauliReader(std::string text, std::string_view name)
      : text_(sources_.text(sources_.add(name, std::move(text)))) {}

  PauliSum read_sum() {
    PauliSum sum;
    skip_blank_lines();
    refuse_other_formats();
    if (at_end()) fail(at_, "end of file before any Pauli term");
    while (!at_end()) {
      const std::size_t start = at_;
      const PauliTerm term = read_term();
      try {
        sum.add(term);
      } catch (const Error& overflow) {
        fail(start, overflow.what());
      }
      if (!at_line_end() && sign_length() == 0) refuse_next();
      skip_blank_lines();
    }
    return sum;
  }

  PauliTerm read_string() {
    PauliTerm term;
    skip_spaces();
    read_factors(term);
    if (!at_end()) refuse_next();
    return term;
  }

 private:
  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] bool at_line_end() const {
    return at_end() || peek() == '\n' || peek() == '\r' || peek() == '#';
  }
  [[nodiscard]] bool at_number() const { return is_digit(peek()) || (peek() == '.' && is_digit(peek(1))); }
  [[nodiscard]] bool at_factor() const {
    return std::string_view("IXYZ").find(to_upper(peek())) != std::string_view::npos;
  }

  [[nodiscard]] std::size_t sign_length() const {
    if (rest().starts_with(kUnicodeMinus)) return kUnicodeMinus.size();
    return peek() == '+' || peek() == '-' ? 1 : 0;
  }

  [[noreturn]] void fail(std::size_t offset, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const {
    sources_.fail({.source = 0, .offset = static_cast<std::uint32_t>(offset)}, message, kind);
  }

  void skip_spaces() {
    while (!at_line_end()) {
      const Character next = first_character(rest());
      if (!is_space(peek()) && !is_unicode_space(next.code)) return;
      at_ += next.bytes;
    }
  }

  void skip_blank_lines() {
    for (skip_spaces(); !at_end() && at_line_end(); skip_spaces()) {
      at_ = peek() == '#' ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
    }
  }

  void refuse_other_formats() const {
    const auto refuse = [&](std::string_view format) {
      fail(at_, fmt::format("{} is not supported yet; write Pauli text, such as 0.5 Z0 Z1 - X2", format),
           ErrorKind::unsupported);
    };
    const std::string_view line = rest().substr(0, rest().find_first_of("\r\n#"));
    if (peek() == '&' || (peek() == '$' && to_upper(peek(1)) == 'F')) refuse("FCIDUMP");
    if (peek() == '[' && rest().find_first_of("\"'") != std::string_view::npos)
      refuse("Qiskit's list of labels and coefficients");
    if (line.find('[') != std::string_view::npos && peek() != '{' && !is_letter(peek()))
      refuse("OpenFermion's printed form");
  }

  PauliTerm read_term() {
    PauliTerm term = {.coefficient = 1};
    std::size_t last_sign = at_;
    for (std::size_t length = sign_length(); length > 0; length = sign_length()) {
      if (peek() != '+') term.coefficient = -term.coefficient;
      last_sign = std::exchange(at_, at_ + length);
      skip_blank_lines();
    }
    if (at_end()) fail(last_sign, "end of file after a sign: a term must follow");
    if (!at_number() && !at_factor()) refuse_next();
    if (at_number()) {
      term.coefficient *= read_coefficient();
      skip_product_sign();
    }
    read_factors(term);
    return term;
  }

  double read_coefficient() {
    double value = 0;
    const std::string_view digits = rest();
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    const std::size_t start = std::exchange(at_, end - text_.data());
    if (error != std::errc())
      fail(start, fmt::format("coefficient {} is out of range", printable(digits.substr(0, at_ - start))));
    // Read as a factor, the i of `0.5i` would be the identity.
    if (peek() == 'j' || peek() == 'J' || (peek() == 'i' && !is_digit(peek(1)))) {
      fail(start, "a coefficient must be real, since an observable is Hermitian");
    }
    if (peek() == ',' && is_digit(peek(1))) fail(at_, "a coefficient needs a decimal point, not a comma");
    return value;
  }

  void skip_product_sign() {
    skip_spaces();
    if (peek() != '*') return;
    const std::size_t sign = at_++;
    skip_spaces();
    if (!at_factor()) fail(sign, "a factor such as Z0 must follow '*'");
  }

  void read_factors(PauliTerm& term) {
    std::uint64_t named = 0;
    for (; at_factor(); skip_product_sign()) {
      const std::size_t start = at_;
      const char letter = to_upper(text_[at_++]);
      if (letter == 'I' && !is_digit(peek()) && !is_letter(peek())) continue;
      if (!is_digit(peek())) {
        at_ = start;
        refuse_next();
      }
      unsigned qubit = 0;
      const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), qubit);
      at_ = end - text_.data();
      const std::string factor = printable(text_.substr(start, at_ - start));
      if (error != std::errc() || qubit >= 64) {
        fail(start, fmt::format("{} is out of range: a Pauli sum acts on qubits 0 to 63", factor));
      }
      const std::uint64_t bit = std::uint64_t{1} << qubit;
      if ((named & bit) != 0)
        fail(start, fmt::format("{} is the second factor on qubit {} in its term", factor, qubit));
      named |= bit;
      if (letter == 'X' || letter == 'Y') term.x |= bit;
      if (letter == 'Z' || letter == 'Y') term.z |= bit;
    }
  }

  [[noreturn]] void refuse_next() const {
    if (at_number()) fail(at_, "a coefficient must come first in its term; join terms with '+' or '-'");
    const std::string_view tail = rest();
    const auto word_end = std::ranges::find_if(tail, [](char c) { return !is_letter(c) && !is_digit(c); });
    const std::string_view word = tail.substr(0, word_end - tail.begin());
    fail(at_, fmt::format("unexpected {}: a factor is X, Y or Z with the number of its qubit, such as Z0",
                          word.empty() ? describe_character(tail) : in_quotes(word)));
  }

  SourceSet sources_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace
}  // namespace ketwarp::detail

namespace ketwarp {

PauliSum& PauliSum::add(double coefficient, std::string_view factors) {
  PauliTerm term = detail::PauliReader(std::string(factors), "<factors>").read_string();
  term.coefficient = coefficient;
  return add(term);
}

PauliSum parse_pauli_sum(std::string_view text, std::string_view source_name) {
  return detail::PauliReader(std::string(text), source_name).read_sum();
}

PauliSum read_pauli_sum(const std::filesystem::path& path) {
  return detail::PauliReader(detail::read_file(path), path.string()).read_sum();
}

}  // namespace ketwarp
