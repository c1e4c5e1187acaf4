#pragma once

#include "simulator/reductions/wide_circuit.hpp"

namespace ketwarp::detail {

// Writes `cx rz cx`, and ladders of it, as one rotation about a product of Z. Such rotations commute, and
// their cx gates do not, so a light cone would otherwise run along a whole layer of them.
[[nodiscard]] WideCircuit join_parity_rotations(WideCircuit circuit);

}  // namespace ketwarp::detail
