// The reference simulator as a state space: one gate at a time, on a copy of each vector, with no plan.
#pragma once

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// `placement` is on the host, in complex128.
[[nodiscard]] SharedSpace make_reference_space(Placement placement, int qubits);

}  // namespace ketwarp::detail
