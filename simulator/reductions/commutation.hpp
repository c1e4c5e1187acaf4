// What a step does to an observable on its way back, as far as the letters on each qubit tell.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {

// A set of X, Y and Z. An observable has those of any of its terms on that qubit; none, where it is the
// identity.
using Letters = std::uint8_t;
inline constexpr Letters kLetterX = 1;
inline constexpr Letters kLetterY = 2;
inline constexpr Letters kLetterZ = 4;
inline constexpr Letters kAllLetters = 7;

[[nodiscard]] constexpr Letters letters_of(char letter) { return static_cast<Letters>(1 << (letter - 'X')); }

// One with which the gate commutes on that qubit, or none.
[[nodiscard]] Letters commuting_letters(const Primitive& gate, int qubit);

// These take the observable's letters on the step's qubits, from after the step to before it. They are false,
// with no change made, if the step leaves every such observable as it is.
[[nodiscard]] bool passes_gate(std::span<const Letters> commuting, std::span<Letters> letters);

class ChannelTransfer {
 public:
  explicit ChannelTransfer(std::span<const Matrix> kraus);
  // In the order of the matrices' bits.
  [[nodiscard]] bool passes(std::span<Letters> letters) const;

 private:
  struct Image {
    std::array<Letters, 2> letters = {};
    bool is_same = true;
  };
  std::vector<Image> images_;  // of each Pauli string: a digit in base 4 for each qubit, for I, X, Y and Z
};

}  // namespace ketwarp::detail
