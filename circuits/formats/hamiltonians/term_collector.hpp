#pragma once

#include <complex>
#include <cstddef>
#include <map>

#include <ketwarp/pauli_sum.hpp>

#include "circuits/formats/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

// Adds up terms with complex coefficients, as other packages write them. Imaginary parts are judged at the
// end: they may cancel between equal strings, and what counts as rounding noise depends on the whole sum.
class TermCollector {
 public:
  explicit TermCollector(const Scanner& scanner) : scanner_(scanner) {}

  // Messages point at `offset`.
  void add(const PauliString& string, std::complex<double> coefficient, std::size_t offset);
  [[nodiscard]] PauliSum finish();

 private:
  struct ImaginaryPart {
    double value = 0;
    std::size_t offset = 0;
  };

  const Scanner& scanner_;
  PauliSum sum_;
  std::map<PauliString, ImaginaryPart> imaginary_;
  double largest_ = 0;
};

}  // namespace ketwarp::detail
