// Reads sums such as `0.5 Z0 Z1 - X2 + 1.25`, or in OpenFermion's form `(0.5+0j) [Z0 Z1] + -1 [X2] + 1.25
// []`.
#include <charconv>

#include <fmt/core.h>

#include "circuits/hamiltonians/readers.hpp"
#include "circuits/hamiltonians/term_collector.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

class PauliReader {
 public:
  explicit PauliReader(Scanner& scanner) : in_(scanner), terms_(scanner) {}

  PauliSum read_sum() {
    // The first line of a file from OpenFermion's save_operator.
    if (in_.take("QubitOperator:")) in_.skip_blank_lines();
    if (in_.word() == "FermionOperator") refuse_fermion_operator();
    if (in_.at_end()) in_.fail(in_.offset(), "end of file before any Pauli term");
    while (!in_.at_end()) {
      read_term();
      if (!in_.at_line_end() && !in_.at_sign()) refuse_next();
      in_.skip_blank_lines();
    }
    return terms_.finish();
  }

  PauliTerm read_string() {
    in_.skip_spaces();
    const PauliTerm term = read_factors();
    if (!in_.at_end()) refuse_next();
    return term;
  }

 private:
  [[nodiscard]] bool at_factor() const {
    return std::string_view("IXYZ").find(to_upper(in_.peek())) != std::string_view::npos;
  }

  void read_term() {
    std::complex<double> coefficient = read_signs();
    const std::size_t start = in_.offset();
    if (in_.at_number() || in_.peek() == '(') {
      coefficient *= in_.read_coefficient();
      if (in_.peek() == ',' && is_digit(in_.peek(1)))
        in_.fail(in_.offset(), "a coefficient needs a decimal point, not a comma");
      skip_product_sign();
    } else if (!at_factor() && in_.peek() != '[') {
      refuse_next();
    }
    // Once there are brackets every term needs them, or a file cut off in a number would end in a constant.
    has_brackets_ = has_brackets_ || in_.peek() == '[';
    terms_.add(has_brackets_ ? read_bracketed_factors() : read_factors(), coefficient, start);
  }

  double read_signs() {
    double sign = 1;
    while (in_.at_sign()) {
      const std::size_t start = in_.offset();
      sign *= in_.read_sign();
      in_.skip_blank_lines();
      if (in_.at_end()) in_.fail(start, "end of file after a sign: a term must follow");
    }
    return sign;
  }

  void skip_product_sign() {
    in_.skip_spaces();
    const std::size_t sign = in_.offset();
    if (!in_.take("*")) return;
    in_.skip_spaces();
    if (!at_factor()) in_.fail(sign, "a factor such as Z0 must follow '*'");
  }

  PauliTerm read_bracketed_factors() {
    in_.expect("[", "and the factors, as in the terms before");
    in_.skip_spaces();
    if (is_digit(in_.peek())) refuse_fermion_operator();
    const PauliTerm term = read_factors();
    in_.expect("]", "or a factor such as Z0");
    in_.skip_spaces();
    return term;
  }

  PauliTerm read_factors() {
    PauliTerm term;
    std::uint64_t named = 0;
    for (; at_factor(); skip_product_sign()) {
      const std::size_t start = in_.offset();
      const char letter = to_upper(in_.peek());
      const bool is_bare_identity = letter == 'I' && in_.word().size() == 1;
      if (!is_bare_identity && !is_digit(in_.peek(1))) refuse_next();
      in_.advance();
      if (is_bare_identity) continue;
      unsigned qubit = 0;
      const std::string_view digits = in_.rest();
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), qubit);
      in_.advance(end - digits.data());
      const std::string factor = printable(in_.since(start));
      if (error != std::errc() || qubit >= 64) {
        in_.fail(start, fmt::format("{} is out of range: a Pauli sum acts on qubits 0 to 63", factor));
      }
      const std::uint64_t bit = std::uint64_t{1} << qubit;
      if ((named & bit) != 0)
        in_.fail(start, fmt::format("{} is the second factor on qubit {} in its term", factor, qubit));
      named |= bit;
      set_factor(term, letter, qubit);
    }
    return term;
  }

  [[noreturn]] void refuse_fermion_operator() const {
    in_.fail(in_.offset(),
             "a FermionOperator is not supported; map it to qubits first, as jordan_wigner does",
             ErrorKind::unsupported);
  }

  [[noreturn]] void refuse_next() const {
    if (in_.at_number())
      in_.fail(in_.offset(), "a coefficient must come first in its term; join terms with '+' or '-'");
    in_.fail(in_.offset(),
             fmt::format("unexpected {}: a factor is X, Y or Z with the number of its qubit, such as Z0",
                         in_.describe_next()));
  }

  Scanner& in_;
  TermCollector terms_;
  bool has_brackets_ = false;
};

}  // namespace

Hamiltonian read_pauli_text(Scanner& scanner) {
  Hamiltonian hamiltonian = {.sum = PauliReader(scanner).read_sum()};
  hamiltonian.qubits = hamiltonian.sum.qubits();
  return hamiltonian;
}

}  // namespace ketwarp::detail

namespace ketwarp {

PauliSum& PauliSum::add(double coefficient, std::string_view factors) {
  detail::Scanner scanner(std::string(factors), "<factors>");
  PauliTerm term = detail::PauliReader(scanner).read_string();
  term.coefficient = coefficient;
  return add(term);
}

}  // namespace ketwarp
