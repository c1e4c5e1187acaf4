// The ways to write a Pauli string: `Z0 X1`, Qulacs' `Z 0`, PennyLane's `Z(0)`, Cirq's `Z(q(0))`, or a label
// such as `ZXI`.
#pragma once

#include <cstddef>
#include <string_view>

#include "circuits/formats/hamiltonians/scanner.hpp"
#include "circuits/formats/hamiltonians/written_sum.hpp"

namespace ketwarp::detail {

// Whether all its letters are I, X, Y or Z, in either case.
[[nodiscard]] bool is_label(std::string_view word);

// One for a whole text, whose labels have one length and are not mixed with numbered factors.
class FactorReader {
 public:
  explicit FactorReader(Scanner& scanner) : in_(scanner) {}

  [[nodiscard]] bool at_factor() const;
  // Multiplies `term` by one factor or label. `has_coefficient` settles that `Z 1` is a factor.
  void read_factor(WrittenTerm& term, bool has_coefficient);
  // Also one of a single letter.
  void read_label(WrittenTerm& term);
  // As many factors as follow, perhaps none.
  [[nodiscard]] WrittenTerm read_string();
  // Fails if the two share a qubit.
  void multiply(WrittenTerm& term, const WrittenTerm& other) const;
  [[noreturn]] void refuse_next() const;

  [[nodiscard]] std::size_t label_width() const { return label_width_; }

 private:
  bool read_spaced_qubit(WrittenTerm& term, char letter, bool is_begun);
  void read_wires(WrittenTerm& term, char letter, std::size_t start);
  void read_qubit(WrittenTerm& term, char letter, std::size_t start);
  [[noreturn]] void refuse_mixture(std::size_t offset) const;

  Scanner& in_;
  std::size_t label_width_ = 0;
  bool has_numbered_factors_ = false;
  bool last_was_spaced_ = false;
};

}  // namespace ketwarp::detail
