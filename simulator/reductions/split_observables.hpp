#pragma once

#include <span>

#include "simulator/reductions/pieces.hpp"

namespace ketwarp::detail {

// How the pieces will be run, which decides between a part and its terms' own cones.
struct PieceUse {
  double runs = 1;  // of each row
  bool is_density = false;
  int most_bits = 28;  // A part with more in its index may not fit, so it gives way to any narrower cones.
};

// Throws ErrorKind::out_of_memory for a term whose cone has more than 64 qubits.
[[nodiscard]] Pieces split_observables(const WideCircuit& circuit, std::span<const PauliSum> observables,
                                       const PieceUse& use);

// For a region of any width that fits no memory.
[[noreturn]] void refuse_width(const std::string& name, std::size_t qubits, std::string_view reason);
// Such as "the part around qubit 5".
[[nodiscard]] std::string name_of_part(const Region& part);

}  // namespace ketwarp::detail
