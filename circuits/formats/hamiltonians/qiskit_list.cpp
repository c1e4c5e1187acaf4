// Reads SparsePauliOp.to_list() as JSON, `[["IZ", 0.5]]`, or as Python prints it, `[('IZ', (0.5+0j))]`, and
// dictionaries such as `{"IZ": 0.5}` or `{"Z0 Z1": 0.5}`.
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/hamiltonians/factors.hpp"
#include "circuits/formats/hamiltonians/readers.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

class CollectionReader {
 public:
  explicit CollectionReader(Scanner& scanner) : in_(scanner), factors_(scanner) {}

  WrittenSum read_list() {
    written_.first_qubit = FirstQubit::right;
    return read_items(']', "list", &CollectionReader::read_pair);
  }

  WrittenSum read_dictionary() { return read_items('}', "dictionary", &CollectionReader::read_entry); }

 private:
  WrittenSum read_items(char closing, std::string_view noun, void (CollectionReader::*read_item)()) {
    in_.advance();
    in_.skip_blank_lines();
    if (in_.peek() == closing) in_.fail(in_.offset(), fmt::format("the {} has no Pauli term", noun));
    do {
      (this->*read_item)();
    } while (take(",") && in_.peek() != closing);
    expect({&closing, 1}, "or ',' after a term");
    if (!in_.at_end()) in_.fail_expecting(fmt::format("nothing after the {}", noun));
    written_.label_width = factors_.label_width();
    return std::move(written_);
  }

  bool take(std::string_view token) {
    const bool found = in_.take(token);
    in_.skip_blank_lines();
    return found;
  }

  void expect(std::string_view token, std::string_view purpose) {
    in_.expect(token, purpose);
    in_.skip_blank_lines();
  }

  void read_pair() {
    const bool is_tuple = take("(");
    if (!is_tuple) expect("[", "to open a label and its coefficient");
    const WrittenTerm string = read_quoted_string(/*only_labels=*/true);
    expect(",", "and a coefficient after the label");
    add_with_coefficient(string);
    take(",");
    expect(is_tuple ? ")" : "]", "after the coefficient");
  }

  void read_entry() {
    const std::size_t start = in_.offset();
    const WrittenTerm string = read_quoted_string(/*only_labels=*/false);
    // JSON and Python would keep only the last.
    if (!keys_.insert(in_.since(start)).second) in_.fail(start, "this key is given twice");
    expect(":", "and a coefficient after the key");
    add_with_coefficient(string);
  }

  void add_with_coefficient(WrittenTerm term) {
    term.offset = in_.offset();
    term.coefficient = read_coefficient();
    written_.terms.push_back(term);
  }

  WrittenTerm read_quoted_string(bool only_labels) {
    const std::string_view quote = in_.peek() == '\'' ? "'" : "\"";
    if (!in_.take(quote)) in_.fail_expecting("a label in quotes, such as \"IZ\"");
    WrittenTerm term;
    const std::string_view word = in_.word();
    // Among numbered factors, "I" is the constant.
    if (only_labels ? is_label(word.substr(0, 1))
                    : word != "I" && is_label(word) && in_.peek(word.size()) == quote[0]) {
      factors_.read_label(term);
    } else if (!only_labels && (factors_.at_factor() || in_.peek() == quote[0])) {
      term = factors_.read_string();
    }
    if ((only_labels && term.named.is_identity()) || !take(quote))
      in_.fail_expecting("a label of the letters I, X, Y and Z, in quotes");
    return term;
  }

  // JSON has no complex numbers, so people write [real, imaginary], or Python's text in a string.
  std::complex<double> read_coefficient() {
    if (take("[")) {
      const std::complex<double> real = read_number();
      expect(",", "and the imaginary part");
      const std::complex<double> imaginary = read_number();
      expect("]", "after the imaginary part");
      return real + (imaginary * std::complex<double>(0, 1));
    }
    if (!take("\"")) return read_number();
    const std::complex<double> value = read_number();
    expect("\"", "after the coefficient");
    return value;
  }

  std::complex<double> read_number() {
    const std::complex<double> value = in_.read_coefficient();
    in_.skip_blank_lines();
    return value;
  }

  Scanner& in_;
  FactorReader factors_;
  WrittenSum written_;
  std::set<std::string_view> keys_;
};

}  // namespace

WrittenSum read_qiskit_list(Scanner& scanner) { return CollectionReader(scanner).read_list(); }

WrittenSum read_dictionary(Scanner& scanner) { return CollectionReader(scanner).read_dictionary(); }

}  // namespace ketwarp::detail
