// A qubit in a known basis state needs no place in a state: its controls and phases are decided beforehand.
#pragma once

#include <cstdint>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/reductions/wide_circuit.hpp"

namespace ketwarp::detail {

// Where the X goes that sets such a qubit to 1. If they all come first, a sector takes them for its start.
enum class Flips : std::uint8_t { first, in_place };

// From |0...0>. A qubit that leaves its basis state starts from the last one that it had.
[[nodiscard]] WideCircuit decide_known_bits(WideCircuit circuit, Flips flips = Flips::first);

// The term without its factors on known qubits. Its coefficient is 0 if it has no expectation.
[[nodiscard]] PauliTerm without_known_bits(const PauliTerm& term, const WideCircuit& circuit);

}  // namespace ketwarp::detail
