#include "circuits/formats/hamiltonians/written_sum.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/hamiltonians/term_collector.hpp"

namespace ketwarp::detail {
namespace {

const WrittenTerm* first_of(const WrittenSum& written, TermForm form) {
  const auto found = std::ranges::find(written.terms, form, &WrittenTerm::form);
  return found == written.terms.end() ? nullptr : &*found;
}

bool is_lone(const WrittenTerm& term) {
  return term.form == TermForm::lone_string || term.form == TermForm::lone_number;
}

// At least twice.
bool lines_alternate(const std::vector<WrittenTerm>& terms) {
  return terms.size() >= 4 && std::ranges::all_of(terms, is_lone) &&
         std::ranges::adjacent_find(terms, {}, &WrittenTerm::form) == terms.end();
}

void pair_alternate_lines(WrittenSum& written, const Scanner& scanner) {
  std::vector<WrittenTerm>& terms = written.terms;
  if (written.label_width == 0) {
    scanner.fail(
        first_of(written, TermForm::lone_number)->offset,
        "this may be a constant, or the coefficient of the line beside it; put each coefficient before "
        "its factors, or end each line but the last with '+'");
  }
  if (terms.size() % 2 != 0)
    scanner.fail(terms.back().offset,
                 "labels and coefficients are on alternate lines, but this has no partner");
  for (std::size_t i = 0; i < terms.size(); i += 2) {
    const std::size_t number = terms[i].form == TermForm::lone_number ? i : i + 1;
    WrittenTerm term = terms[number ^ 1U];
    term.coefficient = terms[number].coefficient;
    term.form = TermForm::row;
    terms[i / 2] = term;
  }
  terms.resize(terms.size() / 2);
}

void check_rows(const WrittenSum& written, const Scanner& scanner) {
  const bool has_labels = written.label_width > 0;
  const auto numbers = std::ranges::count(written.terms, TermForm::lone_number, &WrittenTerm::form);
  if (numbers > 1 && numbers == std::ssize(written.terms))
    scanner.fail(written.terms[0].offset, "this is a column of numbers, with no Pauli factors");
  const auto doubtful = std::ranges::count(written.terms, TermForm::row_or_sum, &WrittenTerm::form);
  const bool has_rows = first_of(written, TermForm::row) != nullptr || (has_labels && doubtful > 1);
  if (doubtful > 0 && !has_rows) {
    scanner.fail(first_of(written, TermForm::row_or_sum)->offset,
                 "the number after these factors may be their coefficient, or a constant; put a coefficient "
                 "first or after a comma, and a space after the sign of a constant");
  }
  if (const WrittenTerm* string = first_of(written, TermForm::lone_string); string != nullptr && has_rows)
    scanner.fail(string->offset, "this row has no coefficient, though the others have a column for it");
  if (const WrittenTerm* number = first_of(written, TermForm::lone_number); number != nullptr && has_labels) {
    scanner.fail(
        number->offset,
        fmt::format("this number may be a constant, a count or a coefficient; write a constant with the "
                    "label {}, and start a comment with '#'",
                    std::string(written.label_width, 'I')));
  }
}

// Programs that write a term a line often begin with the number of terms or of qubits.
void doubt_leading_count(WrittenSum& written, Scanner scanner, int qubits) {
  const WrittenTerm& first = written.terms[0];
  if (first.form != TermForm::lone_number || written.terms.size() < 3) return;
  scanner.go_back(first.offset);
  const std::string_view digits = scanner.word();
  if (scanner.peek(digits.size()) == '.' || first.coefficient.real() < 0) return;
  if (digits != std::to_string(qubits) && digits != std::to_string(written.terms.size() - 1)) return;
  written.doubts.push_back(
      {.offset = first.offset,
       .message =
           fmt::format("this is taken for a constant; write {}.0 to confirm it, or start the line with '#' "
                       "if it counts the terms or qubits",
                       digits)});
}

PauliString mirrored(const PauliString& string, std::size_t width) {
  PauliString result;
  for (const auto& [qubit, letter] : string.factors())
    result.set({static_cast<int>(width) - 1 - qubit, letter});
  return result;
}

// The first term that differs from that of its mirrored label.
const WrittenTerm* first_lopsided(const WrittenSum& written) {
  std::map<PauliString, std::complex<double>> sums;
  for (const WrittenTerm& term : written.terms) sums[term.string] += term.coefficient;
  for (const WrittenTerm& term : written.terms) {
    if (sums[term.string] != sums[mirrored(term.string, written.label_width)]) return &term;
  }
  return nullptr;
}

FirstQubit first_qubit_of(WrittenSum& written, const Scanner& scanner, std::optional<FirstQubit> asked) {
  const std::optional<FirstQubit> end = written.first_qubit ? written.first_qubit : asked;
  if (end && asked.value_or(*end) == *end) return *end;
  const WrittenTerm* lopsided = first_lopsided(written);
  if (lopsided == nullptr) return FirstQubit::left;
  if (!end) {
    scanner.fail(
        lopsided->offset,
        "either end of these labels may be qubit 0; pass --first-qubit right if they are in Qiskit's "
        "order, or --first-qubit left if in that of Cirq, PennyLane and CUDA-Q (first_qubit in Python and "
        "C)");
  }
  written.doubts.push_back(
      {.offset = lopsided->offset,
       .message = fmt::format("--first-qubit does not apply: in {}",
                              end == FirstQubit::right ? "a Qiskit list, the rightmost letter is qubit 0"
                                                       : "CUDA-Q's labels, the leftmost letter is qubit 0")});
  return *end;
}

}  // namespace

Hamiltonian settle(WrittenSum& written, const Scanner& scanner, std::optional<FirstQubit> asked) {
  if (lines_alternate(written.terms)) pair_alternate_lines(written, scanner);
  check_rows(written, scanner);
  const std::size_t width = written.label_width;
  const bool is_mirrored = width > 0 && first_qubit_of(written, scanner, asked) == FirstQubit::right;
  TermCollector collector(scanner);
  for (const WrittenTerm& term : written.terms)
    collector.add(is_mirrored ? mirrored(term.string, width) : term.string, term.coefficient, term.offset);
  Hamiltonian hamiltonian = {.sum = collector.finish()};
  hamiltonian.qubits = std::max(static_cast<int>(width), hamiltonian.sum.qubits());
  doubt_leading_count(written, scanner, hamiltonian.qubits);
  return hamiltonian;
}

}  // namespace ketwarp::detail
