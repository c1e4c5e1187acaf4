// Formulas as OpenQASM 3 expressions. One without integers means the same in OpenQASM 2 and in JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// What the output calls the things that a formula may name.
struct Spellings {
  std::vector<std::string> parameters = {};
  std::vector<std::string> registers = {};
  std::vector<std::string> variables = {};
  std::vector<std::string> aliases = {};  // For each wire list, though only an alias has one.
  std::vector<std::string> locals = {};
  int digits = 0;  // Of real numbers; 0 for as many as read back exactly.
  bool writes_pi = true;
};

// Always with a point, since OpenQASM 3 divides integers as integers.
[[nodiscard]] std::string real_literal(double value);
// The same, or such as "-3*pi/4" where that is the same number to so many `digits`.
[[nodiscard]] std::string angle_literal(double value, int digits = 0);

// Finds a bit's register in logarithmic time.
class BitPlaces {
 public:
  struct Place {
    int in_register = 0;
    int index = 0;
  };

  explicit BitPlaces(const CircuitTree& tree);
  [[nodiscard]] Place find(int bit) const;
  // The register that these are all the bits of, in order.
  [[nodiscard]] std::optional<int> whole_register(const std::vector<int>& bits) const;

 private:
  std::vector<int> first_bits_;  // And the number of bits.
};

class FormulaWriter {
 public:
  // Both must outlive it, and the names may change in between.
  FormulaWriter(const CircuitTree& tree, const Spellings& names)
      : tree_(&tree), names_(&names), places_(tree) {}

  // With `divides_as_reals`, the text goes where a reader would take every division for a real one.
  [[nodiscard]] std::string write(const Formula& formula, bool divides_as_reals = false) const;
  [[nodiscard]] std::string bit(int bit) const;
  [[nodiscard]] const BitPlaces& places() const { return places_; }

 private:
  struct Part;

  [[nodiscard]] Part leaf(const Term& term) const;
  [[nodiscard]] Part bits(const Term& term) const;
  void apply_unary(const Term& term, Part& x) const;
  void apply_binary(const Term& term, Part& x, Part y) const;
  void make_real(Part& part) const;

  const CircuitTree* tree_;
  const Spellings* names_;
  BitPlaces places_;
};

}  // namespace ketwarp::detail
