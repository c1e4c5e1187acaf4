#pragma once

#include <ketwarp/pauli_string.hpp>

#include "simulator/reductions/light_cones.hpp"

namespace ketwarp::detail {

// Reorders a cone's qubits, and those of its steps that commute, so that cones of one shape mostly come out
// alike, whatever their qubits' numbers and their angles. It has at most 64 qubits.
[[nodiscard]] Region in_standard_order(const Region& cone, const PauliString& term,
                                       const WideCircuit& circuit, const LightCones& cones);

}  // namespace ketwarp::detail
