#include <array>
#include <cmath>
#include <limits>
#include <string_view>

#include <ketwarp/pauli_sum.hpp>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp {
namespace {

// Makes `string` its product with the factors, and returns the power of i that goes with that.
int multiply_by(PauliString& string, const std::vector<PauliFactor>& factors) {
  constexpr std::string_view kLetters = "IXYZ";
  int power = 0;
  for (const auto& [qubit, letter] : factors) {
    const std::size_t left = kLetters.find(string.letter_on(qubit));
    const std::size_t right = kLetters.find(letter);
    if (left != 0 && left != right) power += (left % 3) + 1 == right ? 1 : 3;
    string.set({qubit, kLetters[left ^ right]});
  }
  return power % 4;
}

struct Collected {
  PauliSum sum;
  PauliSum magnitudes;  // of what was added to each term

  [[nodiscard]] PauliSum without_rounding() const {
    constexpr double kRounding = 16 * std::numeric_limits<double>::epsilon();
    PauliSum kept;
    for (std::size_t k = 0; k < sum.terms().size(); ++k) {
      const auto& [string, coefficient] = sum.terms()[k];
      if (std::abs(coefficient) > kRounding * magnitudes.terms()[k].coefficient)
        kept.add(string, coefficient);
    }
    return kept;
  }
};

}  // namespace

PauliProduct multiply(const PauliSum& left, const PauliSum& right) {
  std::array<Collected, 2> parts;
  for (const PauliTerm& second : right.terms()) {
    detail::poll_progress();
    const std::vector<PauliFactor> factors = second.string.factors();
    for (PauliTerm term : left.terms()) {
      const int power = multiply_by(term.string, factors);
      term.coefficient *= power < 2 ? second.coefficient : -second.coefficient;
      parts[power % 2].sum.add(term.string, term.coefficient);
      parts[power % 2].magnitudes.add(term.string, std::abs(term.coefficient));
    }
  }
  return {parts[0].without_rounding(), parts[1].without_rounding()};
}

}  // namespace ketwarp
