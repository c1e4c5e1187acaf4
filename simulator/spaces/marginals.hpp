#pragma once

#include <span>

#include "simulator/placement/placement.hpp"

namespace ketwarp::detail {

// Writes [member][outcome] for states of all 2^n amplitudes, from one read on their device, and sums over all
// ranks. Bit k of an outcome is qubits[k]. They are distinct, but for negative ones, which are always 0.
void read_marginals(const Placement& placement, const Amplitudes& states, const Layout& layout,
                    std::span<const int> qubits, std::span<double> probabilities);

}  // namespace ketwarp::detail
