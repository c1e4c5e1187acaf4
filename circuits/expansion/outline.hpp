// What a circuit leaves in its classical registers.
#pragma once

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

// The expansion of a static circuit, with its operations and channels dropped.
[[nodiscard]] Expansion outline_of(const CircuitTree& tree);

// Otherwise counts show all the qubits. It goes by the text alone, so that all shots have keys of one kind.
[[nodiscard]] bool counts_show_registers(const CircuitTree& tree);

}  // namespace ketwarp::detail
