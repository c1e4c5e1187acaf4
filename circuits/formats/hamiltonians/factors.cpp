#include "circuits/formats/hamiltonians/factors.hpp"

#include <bit>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::string_view kLetters = "IXYZixyz";

void put_factor(WrittenTerm& term, char letter, int qubit) {
  term.string.set({qubit, to_upper(letter)});
  term.named.set({qubit, 'Z'});
}

}  // namespace

bool is_label(std::string_view word) {
  return !word.empty() && word.find_first_not_of(kLetters) == std::string_view::npos;
}

bool FactorReader::at_factor() const {
  return is_label(in_.rest().substr(0, 1)) || in_.rest().starts_with("Pauli");
}

void FactorReader::read_factor(WrittenTerm& term, bool has_coefficient) {
  const std::size_t start = in_.offset();
  const bool follows_spaced = std::exchange(last_was_spaced_, false) && !term.named.is_identity();
  const char letter = to_upper(in_.peek());
  if (const std::size_t to_digit = in_.peek(1) == '_' ? 2 : 1; is_digit(in_.peek(to_digit))) {
    in_.advance(to_digit);
    return read_qubit(term, letter, start);
  }
  const std::string_view word = in_.word();
  const bool is_class = word == "Identity" || word == "PauliX" || word == "PauliY" || word == "PauliZ";
  if (in_.peek(word.size()) == '(' && (is_class || word.size() == 1)) {
    in_.advance(word.size() + 1);
    return read_wires(term, letter == 'P' ? word.back() : letter, start);
  }
  if (word.size() > 1 && is_label(word)) return read_label(term);
  if (word.size() > 1) refuse_next();
  if (read_spaced_qubit(term, letter, has_coefficient || follows_spaced)) return;
  // `Z` alone has more likely lost its number than become a label.
  if (letter != 'I') refuse_next();
  in_.advance();
}

bool FactorReader::read_spaced_qubit(WrittenTerm& term, char letter, bool is_begun) {
  const std::size_t start = in_.offset();
  in_.advance();
  in_.skip_spaces();
  const std::size_t number = in_.offset();
  while (is_digit(in_.peek())) in_.advance();
  const std::string_view digits = in_.since(number);
  const bool is_whole = !digits.empty() && in_.peek() != '.' && in_.word().empty();
  in_.skip_spaces();
  // Alone on its line, `Z 2` may as well be twice Z.
  last_was_spaced_ =
      is_whole && (is_begun || digits == "0" || at_factor() || in_.at_sign() || in_.at_coefficient());
  in_.go_back(last_was_spaced_ ? number : start);
  if (last_was_spaced_) read_qubit(term, letter, start);
  return last_was_spaced_;
}

void FactorReader::read_wires(WrittenTerm& term, char letter, std::size_t start) {
  if (letter == 'I') {
    // PennyLane lists any number of wires, and they change nothing.
    while (!in_.at_line_end() && in_.peek() != ')' && in_.peek() != '(') in_.advance();
    if (in_.take("(")) {
      while (is_digit(in_.peek())) in_.advance();
      in_.expect(")", "after the number of the qubit");
    }
    return in_.expect(")", "after the wires");
  }
  in_.take("wires=");
  std::string_view closing = ")";
  if (in_.take("[")) closing = "])";
  if (in_.take("q(")) closing = "))";
  const bool is_numbered = is_digit(in_.peek());
  if (is_numbered) read_qubit(term, letter, start);
  if (is_numbered && in_.take(closing)) return;
  if (in_.at_line_end()) in_.fail_expecting("the rest of the factor");
  in_.fail(start,
           "a qubit must be one number, not a name or a place on a grid; map the qubits to 0, 1, 2...");
}

void FactorReader::read_qubit(WrittenTerm& term, char letter, std::size_t start) {
  if (label_width_ != 0) refuse_mixture(start);
  has_numbered_factors_ = true;
  unsigned qubit = 0;
  const std::string_view rest = in_.rest();
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), qubit);
  const std::string_view digits = rest.substr(0, end - rest.data());
  in_.advance(digits.size());
  if (error != std::errc() || qubit >= kMaxQubits) {
    in_.fail(start, fmt::format("{}{} is out of range: a Pauli sum acts on qubits 0 to {}", letter,
                                printable(digits), kMaxQubits - 1));
  }
  if (term.named.letter_on(static_cast<int>(qubit)) != 'I')
    in_.fail(start, fmt::format("{}{} is the second factor on qubit {} in its term", letter, qubit, qubit));
  // Else `Z0.5` would be Z0 with the coefficient .5.
  if (in_.peek() == '.') in_.fail(start, "the number of a qubit must be whole");
  put_factor(term, letter, static_cast<int>(qubit));
}

void FactorReader::read_label(WrittenTerm& term) {
  const std::size_t start = in_.offset();
  const std::string_view label = in_.rest().substr(0, in_.rest().find_first_not_of(kLetters));
  if (has_numbered_factors_) refuse_mixture(start);
  if (!term.named.is_identity())
    in_.fail(start, "this is the second label in its term; join terms with '+' or '-'");
  if (label.size() > kMaxQubits) {
    in_.fail(start, fmt::format("the label has {} letters, but a Pauli sum acts on at most {} qubits",
                                label.size(), kMaxQubits));
  }
  if (label_width_ != 0 && label.size() != label_width_) {
    in_.fail(start, fmt::format("label {} has {}, but those before it have {}", in_quotes(label),
                                counted(label.size(), "letter"), label_width_));
  }
  label_width_ = label.size();
  for (int qubit = 0; qubit < std::ssize(label); ++qubit) put_factor(term, label[qubit], qubit);
  in_.advance(label.size());
}

WrittenTerm FactorReader::read_string() {
  WrittenTerm term = {.offset = in_.offset()};
  for (in_.skip_spaces(); at_factor(); in_.skip_spaces()) {
    read_factor(term, /*has_coefficient=*/true);
    in_.skip_spaces();
    const std::size_t sign = in_.offset();
    if (!in_.take("*") && !in_.take("@")) continue;
    in_.skip_spaces();
    if (!at_factor()) in_.fail(sign, "a factor such as Z0 must follow this sign");
  }
  return term;
}

void FactorReader::multiply(WrittenTerm& term, const WrittenTerm& other) const {
  for (const auto& [qubit, mark] : other.named.factors()) {
    if (term.named.letter_on(qubit) != 'I')
      in_.fail(other.offset, fmt::format("this puts a second factor on qubit {} in its term", qubit));
    put_factor(term, other.string.letter_on(qubit), qubit);
  }
  term.coefficient *= other.coefficient;
}

void FactorReader::refuse_mixture(std::size_t offset) const {
  in_.fail(offset,
           "labels such as ZZ cannot be mixed with numbered factors such as Z0 Z1; start a title with '#'");
}

void FactorReader::refuse_next() const {
  if (in_.at_number()) {
    in_.fail(in_.offset(),
             "a coefficient must come first in its term, or last on its line; join terms with '+' or '-'");
  }
  in_.fail(
      in_.offset(),
      fmt::format("unexpected {}: a factor is X, Y or Z with the number of its qubit, such as Z0{}",
                  in_.describe_next(), in_.word().size() > 1 ? "; start a title or comment with '#'" : ""));
}

}  // namespace ketwarp::detail
