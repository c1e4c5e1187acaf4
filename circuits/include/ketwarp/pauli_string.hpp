#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace ketwarp {

struct PauliFactor {
  int qubit = 0;
  char letter = 'I';  ///< I, X, Y or Z.

  bool operator==(const PauliFactor&) const = default;
};

/// A product of Pauli matrices on any qubits. Its memory goes by its factors, not by its width.
class PauliString {
 public:
  /// X on the qubits only in `x`, Z on those only in `z`, and Y on those in both.
  [[nodiscard]] static PauliString of_masks(std::uint64_t x, std::uint64_t z);

  /// Replaces the factor on that qubit.
  PauliString& set(const PauliFactor& factor);

  [[nodiscard]] char letter_on(int qubit) const;
  /// Those that are not I, by ascending qubit.
  [[nodiscard]] std::vector<PauliFactor> factors() const;
  /// The highest qubit with a factor, plus 1.
  [[nodiscard]] int qubits() const;
  [[nodiscard]] bool is_identity() const { return qubits() == 0; }
  /// As of_masks() takes them, for qubits 0 to 63.
  [[nodiscard]] std::uint64_t x_mask() const { return first_.x; }
  [[nodiscard]] std::uint64_t z_mask() const { return first_.z; }

  auto operator<=>(const PauliString&) const = default;

 private:
  // The factors on 64 qubits.
  struct Block {
    int index = 0;
    std::uint64_t x = 0;
    std::uint64_t z = 0;

    auto operator<=>(const Block&) const = default;
  };

  Block first_;                // Apart from the others, so that a molecule's strings allocate nothing.
  std::vector<Block> others_;  // Ascending, and none empty.
};

/// Such as "X0 Z3"; empty for the identity.
[[nodiscard]] std::string to_string(const PauliString& string);

}  // namespace ketwarp
