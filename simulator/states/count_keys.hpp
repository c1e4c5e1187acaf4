#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// How classical bits are written as a key of Counts.
struct KeyLayout {
  std::string blank;                   // with every bit 0
  std::vector<std::size_t> positions;  // of each bit

  explicit KeyLayout(std::span<const ClassicalRegister> registers) {
    for (auto each = registers.rbegin(); each != registers.rend(); ++each) {
      if (!blank.empty()) blank += ' ';
      for (int bit = 0; bit < each->size; ++bit) {
        positions.push_back(blank.size());
        blank += '0';
      }
    }
    positions = {positions.rbegin(), positions.rend()};
  }
  // That of its registers, or of all its qubits if counts show those.
  [[nodiscard]] static KeyLayout of(const CircuitTree& tree);
};

// The keys of a circuit with a single final state.
struct FinalKeys {
  struct Digit {
    int qubit = 0;
    std::size_t position = 0;
  };
  std::string blank;  // with every measured bit 0
  std::vector<Digit> digits;

  explicit FinalKeys(const Circuit& circuit);
};

}  // namespace ketwarp::detail
