// Reads SparsePauliOp.to_list() as JSON, `[["IZ", 0.5]]`, or as Python prints it, `[('IZ', (0.5+0j))]`.
#include <fmt/core.h>

#include "circuits/hamiltonians/readers.hpp"
#include "circuits/hamiltonians/term_collector.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

class QiskitReader {
 public:
  explicit QiskitReader(Scanner& scanner) : in_(scanner), terms_(scanner) {}

  Hamiltonian read_list() {
    expect("[", "to open the list");
    if (in_.peek() == ']') in_.fail(in_.offset(), "the list has no Pauli term");
    do {
      read_pair();
    } while (take(",") && in_.peek() != ']');
    expect("]", "or ',' after a term");
    if (!in_.at_end()) in_.fail_expecting("nothing after the list");
    return {.sum = terms_.finish(), .qubits = static_cast<int>(width_)};
  }

 private:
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
    const PauliTerm string = read_label();
    expect(",", "and a coefficient after the label");
    const std::size_t start = in_.offset();
    terms_.add(string, read_coefficient(), start);
    take(",");
    expect(is_tuple ? ")" : "]", "after the coefficient");
  }

  PauliTerm read_label() {
    const std::string_view quote = in_.peek() == '\'' ? "'" : "\"";
    if (!in_.take(quote)) in_.fail_expecting("a label in quotes, such as \"IZ\"");
    const std::size_t start = in_.offset();
    const std::string_view label = in_.rest().substr(0, in_.rest().find_first_not_of("IXYZixyz"));
    in_.advance(label.size());
    if (label.empty() || !take(quote)) in_.fail_expecting("a label of the letters I, X, Y and Z, in quotes");
    if (label.size() > 64) {
      in_.fail(start, fmt::format("the label has {} letters, but a Pauli sum acts on at most 64 qubits",
                                  label.size()));
    }
    if (width_ != 0 && label.size() != width_) {
      in_.fail(start, fmt::format("label {} has {}, but those before it have {}", in_quotes(label),
                                  counted(label.size(), "letter"), width_));
    }
    width_ = label.size();
    PauliTerm term;
    for (unsigned qubit = 0; qubit < width_; ++qubit)
      set_factor(term, to_upper(label[width_ - 1 - qubit]), qubit);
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
    if (in_.take("np.")) in_.advance(in_.word().size());  // NumPy 2 prints np.complex128(0.5+0j).
    const std::complex<double> value = in_.read_coefficient();
    in_.skip_blank_lines();
    return value;
  }

  Scanner& in_;
  TermCollector terms_;
  std::size_t width_ = 0;
};

}  // namespace

Hamiltonian read_qiskit_list(Scanner& scanner) { return QiskitReader(scanner).read_list(); }

}  // namespace ketwarp::detail
