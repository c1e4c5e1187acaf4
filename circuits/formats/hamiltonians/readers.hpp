// One reader for each format. Each takes the scanner at the first thing that is not blank.
#pragma once

#include "circuits/formats/hamiltonians/scanner.hpp"
#include "circuits/formats/hamiltonians/written_sum.hpp"

namespace ketwarp::detail {

// Also the sums that other packages print, and rows of a string and its coefficient.
[[nodiscard]] WrittenSum read_pauli_text(Scanner& scanner);
[[nodiscard]] WrittenSum read_qiskit_list(Scanner& scanner);
// A JSON object or Python dictionary, from strings to coefficients.
[[nodiscard]] WrittenSum read_dictionary(Scanner& scanner);

}  // namespace ketwarp::detail
