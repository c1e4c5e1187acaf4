// Reads sums such as `0.5 Z0 Z1 - X2 + 1.25`, OpenFermion's `(0.5+0j) [Z0 Z1] + 1.25 []`, PennyLane's
// `0.5 * (Z(0) @ Z(1))` and their like, and rows such as `ZZI,0.5`.
#include <algorithm>
#include <cmath>
#include <utility>

#include "circuits/formats/hamiltonians/factors.hpp"
#include "circuits/formats/hamiltonians/readers.hpp"
#include "circuits/formats/tables/numerals.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

struct Product {
  WrittenTerm term;
  std::vector<WrittenTerm> sum = {};  // A factor in parentheses, if it has several terms.
  bool has_number = false;
  bool has_string = false;
  bool has_brackets = false;
};

class PauliReader {
 public:
  explicit PauliReader(Scanner& scanner) : in_(scanner), factors_(scanner) {}

  WrittenSum read_sum() {
    for (skip_empty_rows(); !in_.at_end(); skip_empty_rows()) read_line();
    if (written_.terms.empty()) in_.fail(in_.offset(), "end of file before any Pauli term");
    written_.label_width = factors_.label_width();
    doubt_rounding();
    return std::move(written_);
  }

 private:
  [[nodiscard]] bool at_separator() const { return in_.peek() == ',' || in_.peek() == ';'; }
  void skip_separators() {
    for (in_.skip_spaces(); at_separator(); in_.skip_spaces()) in_.advance();
  }
  void skip_empty_rows() {
    for (in_.skip_blank_lines(); at_separator(); in_.skip_blank_lines()) in_.advance();
  }
  // Passes over the empty cells that spreadsheets leave, if nothing else is on the line.
  bool take_row_end() {
    const std::size_t start = in_.offset();
    skip_separators();
    if (in_.at_line_end()) return true;
    in_.go_back(start);
    return false;
  }

  void read_line() {
    const bool has_sign = in_.at_sign();
    Product first = read_term();
    if (first.has_number != first.has_string && (first.has_number || !has_sign)) complete_row(first);
    add_outermost(first);
    while (in_.at_sign() && first.term.form == TermForm::in_a_sum) add_outermost(read_term());
    if (!take_row_end()) factors_.refuse_next();
  }

  void add_outermost(const Product& product) {
    // Once there are brackets every term needs them, or a file cut off in a number would end in a constant.
    if (has_brackets_ && !product.has_brackets)
      in_.fail_expecting("'[' and the factors, as in the terms before");
    has_brackets_ = product.has_brackets;
    multiply_out(product, written_.terms);
  }

  void multiply_out(const Product& product, std::vector<WrittenTerm>& terms) const {
    if (product.sum.empty()) terms.push_back(product.term);
    for (const WrittenTerm& part : product.sum) {
      WrittenTerm& term = terms.emplace_back(product.term);
      factors_.multiply(term, part);
      term.offset = part.offset;
    }
  }

  // The line has begun with a string or a number, and the other may follow in a cell of its own.
  void complete_row(Product& row) {
    if (take_row_end()) {
      row.term.form = row.has_number ? TermForm::lone_number : TermForm::lone_string;
      return;
    }
    const std::size_t start = in_.offset();
    const bool is_cell = at_separator() || in_.take(":");
    skip_separators();
    const std::optional<TermForm> form = row.has_string ? form_of_trailing_number(is_cell) : TermForm::row;
    if (!form || (row.has_number && !is_cell)) return in_.go_back(start);
    const std::size_t cell = in_.offset();
    const Product rest = read_term();
    if (rest.has_number == row.has_number || rest.has_string == row.has_string || !take_row_end()) {
      in_.go_back(cell);
      if (!is_cell) factors_.refuse_next();
      in_.fail(
          cell,
          "a row is one string and one coefficient; delete other columns, and join terms with '+' or '-'");
    }
    multiply(row, rest);
    row.term.form = *form;
  }

  // Nothing, if what follows the string is the next term of a sum.
  std::optional<TermForm> form_of_trailing_number(bool is_cell) {
    if (is_cell || in_.at_coefficient() || in_.peek() == '"') return TermForm::row;
    const std::size_t start = in_.offset();
    const char before = in_.since(0).back();
    if (!in_.at_sign() || !is_space(before)) return {};
    in_.advance();
    bool is_last = in_.at_number();
    if (is_last) {
      if (!take_decimal_comma()) in_.read_coefficient();
      is_last = take_row_end();
    }
    in_.go_back(start);
    if (!is_last) return {};
    return before == '\t' ? TermForm::row : TermForm::row_or_sum;
  }

  Product read_term() {
    double sign = 1;
    while (in_.at_sign()) {
      const std::size_t start = in_.offset();
      sign *= in_.read_sign();
      in_.skip_blank_lines();
      if (in_.at_end()) in_.fail(start, "end of file after a sign: a term must follow");
    }
    Product product = {.term = {.coefficient = 1, .offset = in_.offset()}};
    read_operand(product, sign);
    while (true) {
      in_.skip_spaces();
      if (take_product_sign()) {
        read_operand(product, in_.read_sign());
      } else if (at_string()) {
        read_operand(product, 1);
      } else {
        return product;
      }
    }
  }

  [[nodiscard]] bool at_string() const {
    return factors_.at_factor() || ((in_.peek() == '(' || in_.peek() == '[') && !in_.at_coefficient());
  }

  bool take_product_sign() {
    const std::size_t start = in_.offset();
    if (!in_.take("*") && !in_.take("@")) return false;
    in_.skip_blank_lines();
    const bool is_signed_number = in_.at_sign() && (is_digit(in_.peek(1)) || in_.peek(1) == '.');
    if (!at_string() && !in_.at_coefficient() && !is_signed_number)
      in_.fail(start, "a factor such as Z0 must follow this sign");
    return true;
  }

  void read_operand(Product& product, double sign) {
    if (in_.at_coefficient()) return read_number(product, sign);
    product.term.coefficient *= sign;
    if (in_.peek() == '(' || in_.peek() == '"') return multiply(product, read_group());
    if (in_.take("[")) {
      read_bracketed_factors(product);
    } else if (written_.first_qubit && is_label(in_.word())) {
      factors_.read_label(product.term);
    } else if (factors_.at_factor()) {
      factors_.read_factor(product.term, product.has_number);
    } else {
      factors_.refuse_next();
    }
    product.has_string = true;
  }

  void read_number(Product& product, double sign) {
    product.has_number = true;
    if (const std::optional<double> value = take_decimal_comma()) {
      product.term.coefficient *= sign * *value;
      return;
    }
    const std::size_t start = in_.offset();
    const bool is_bare = in_.at_number();
    if (in_.peek() == '[') written_.first_qubit = FirstQubit::left;  // As CUDA-Q printed its labels.
    std::complex<double> value = in_.read_coefficient();
    // In `-0.5+2j` the minus is the real part's alone.
    value = is_bare && value.real() != 0 ? std::complex(sign * value.real(), value.imag()) : sign * value;
    product.term.coefficient *= value;
    if (in_.peek() == ',' && is_digit(in_.peek(1))) {
      in_.fail(in_.offset(),
               "a coefficient needs a decimal point, not a comma, and a row has no other column of numbers");
    }
    refuse_accountants_minus(start);
    note_decimals(start);
  }

  // In a spreadsheet's cell, (1.25) may stand for -1.25.
  void refuse_accountants_minus(std::size_t start) const {
    const std::string_view number = in_.since(start);
    if (number[0] != '(' || number.find_first_not_of("(0123456789.)") != std::string_view::npos) return;
    const auto ends_cell = [](char c) { return c == ',' || c == ';' || c == '"' || c == '\t'; };
    const bool is_cell = (start > 0 && ends_cell(in_.since(start - 1)[0])) || ends_cell(in_.peek());
    if (is_cell && in_.peek(1) != '[')
      in_.fail(
          start,
          "a spreadsheet may put a negative number in parentheses; write it with its sign, or without them");
  }

  // Spreadsheets write semicolons or tabs where the comma is the decimal mark.
  std::optional<double> take_decimal_comma() {
    if (!in_.at_number()) return {};
    std::size_t length = 0;
    const auto is_part = [&](char c) {
      const bool is_exponent_sign = (c == '+' || c == '-') && to_upper(in_.peek(length - 1)) == 'E';
      return is_digit(c) || c == ',' || c == '.' || to_upper(c) == 'E' || is_exponent_sign;
    };
    while (is_part(in_.peek(length))) ++length;
    const std::string_view before = in_.since(0);
    const std::size_t last = before.find_last_not_of(" +-\"");
    const std::size_t next = in_.rest().find_first_not_of(" \"", length);
    const auto borders = [&](char separator) {
      return (last != std::string_view::npos && before[last] == separator) ||
             (next != std::string_view::npos && in_.peek(next) == separator);
    };
    if (!borders(';') && !borders('\t')) return {};
    const std::optional<Numeral> numeral = read_numeral(in_.rest().substr(0, length));
    if (!numeral || numeral->mark != ',' || !std::isfinite(numeral->value)) return {};
    if (numeral->doubtful && !borders(';')) return {};
    in_.advance(length);
    return numeral->value;
  }

  // A sum in parentheses, or a cell in quotes.
  Product read_group() {
    const std::string_view closing = in_.peek() == '(' ? ")" : "\"";
    Product group = {.term = {.offset = in_.offset()}};
    if (++depth_ > kMaxSyntaxDepth) in_.fail(in_.offset(), "the parentheses are nested too deeply");
    in_.advance();
    in_.skip_blank_lines();
    do {
      const Product product = read_term();
      multiply_out(product, group.sum);
      add_traits(group, product);
      in_.skip_blank_lines();
    } while (in_.at_sign());
    in_.expect(closing, "or the sign of another term");
    --depth_;
    if (group.sum.size() == 1) factors_.multiply(group.term, std::exchange(group.sum, {})[0]);
    // Such a sum is no lone string or number.
    if (!group.sum.empty()) group.has_number = group.has_string = true;
    return group;
  }

  static void add_traits(Product& product, const Product& other) {
    product.has_number |= other.has_number;
    product.has_string |= other.has_string;
    product.has_brackets |= other.has_brackets;
  }

  void multiply(Product& product, const Product& other) const {
    if (!product.sum.empty() && !other.sum.empty())
      in_.fail(other.term.offset, "a product of two sums is not supported; multiply it out",
               ErrorKind::unsupported);
    factors_.multiply(product.term, other.term);
    if (!other.sum.empty()) product.sum = other.sum;
    add_traits(product, other);
  }

  void read_bracketed_factors(Product& product) {
    if (product.has_brackets)
      in_.fail(in_.offset() - 1, "a term has one pair of brackets; join terms with '+'");
    in_.skip_spaces();
    if (is_digit(in_.peek())) {
      in_.fail(in_.offset(), "a FermionOperator's term cannot stand among Pauli terms",
               ErrorKind::unsupported);
    }
    factors_.multiply(product.term, factors_.read_string());
    in_.expect("]", "or a factor such as Z0");
    product.has_brackets = true;
  }

  // Cirq prints every term of a sum as `0.123*Z(q(0))`.
  void note_decimals(std::size_t start) {
    const std::string_view number = in_.since(start);
    const std::size_t point = number.find('.');
    const std::size_t end = std::min(number.find_first_not_of("0123456789", point + 1), number.size());
    if (point == std::string_view::npos || end != point + 4 || in_.peek() != '*') {
      has_three_decimals_ = false;
      return;
    }
    is_from_cirq_ |= in_.peek(2) == '(';
    if (!first_rounded_ && number[end - 1] != '0') first_rounded_ = start;
  }

  void doubt_rounding() {
    if (!is_from_cirq_ || !has_three_decimals_) return;
    written_.doubts.push_back({.offset = first_rounded_.value_or(written_.terms[0].offset),
                               .message =
                                   "Cirq rounds coefficients to three decimals and drops smaller terms; "
                                   "print the sum with f\"{total:.17g}\"",
                               .is_grave = first_rounded_.has_value()});
  }

  Scanner& in_;
  FactorReader factors_;
  WrittenSum written_;
  int depth_ = 0;
  bool has_brackets_ = false;
  bool is_from_cirq_ = false;
  bool has_three_decimals_ = true;
  std::optional<std::size_t> first_rounded_;
};

}  // namespace

WrittenSum read_pauli_text(Scanner& scanner) { return PauliReader(scanner).read_sum(); }

}  // namespace ketwarp::detail

namespace ketwarp {

PauliSum& PauliSum::add(double coefficient, std::string_view factors) {
  detail::Scanner scanner(std::string(factors), "<factors>");
  detail::FactorReader reader(scanner);
  const detail::WrittenTerm term = reader.read_string();
  if (reader.label_width() != 0) scanner.go_back(0);
  if (!scanner.at_end()) reader.refuse_next();
  return add(term.string, coefficient);
}

}  // namespace ketwarp
