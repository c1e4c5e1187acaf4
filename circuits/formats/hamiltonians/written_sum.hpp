// A sum as its text has it, before the questions that only the whole text can answer.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/formats/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

// How a term lies on its line.
enum class TermForm : std::uint8_t {
  in_a_sum,
  lone_string,  // `Z0 Z1`
  lone_number,  // `-0.5`
  row,          // `Z0 Z1 0.5`, `ZZ,-0.5` or `-0.5,ZZ`
  row_or_sum,   // `Z0 Z1 -0.5`, read as a row
};

struct WrittenTerm {
  PauliString string = {};  // The left end of a label is qubit 0.
  PauliString named = {};   // Z on the qubits with a factor, be it I.
  std::complex<double> coefficient = 1;
  std::size_t offset = 0;
  TermForm form = TermForm::in_a_sum;
};

// What a reader assumed, worded to serve as a warning or as an error.
struct Doubt {
  std::size_t offset = 0;
  std::string message;
  bool is_grave = false;  // Grounds for refusal, if the caller cannot pass a warning on.
};

struct WrittenSum {
  std::vector<WrittenTerm> terms;
  std::size_t label_width = 0;            // 0 if the factors have numbers.
  std::optional<FirstQubit> first_qubit;  // If the format settles it.
  std::vector<Doubt> doubts;
};

// Pairs coefficients with their strings, turns labels the right way, and adds up. May add to the doubts.
[[nodiscard]] Hamiltonian settle(WrittenSum& written, const Scanner& scanner,
                                 std::optional<FirstQubit> asked);

}  // namespace ketwarp::detail
