// A swap with phases, such as iSWAP or a whole turn of fSim, mixes nothing: its wires only change their
// names.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "simulator/planner/givens.hpp"
#include "simulator/planner/operations.hpp"

namespace ketwarp::detail {

// A diagonal on two wires, divided by its first entry.
[[nodiscard]] std::vector<WireOperation> phases_of(const std::array<std::complex<double>, 4>& diagonal,
                                                   u64 low, u64 high);

// Only if its zeros are exact.
[[nodiscard]] bool is_swap_with_phases(const Matrix4& matrix);

// Leaves the phases of each such matrix in its place.
void rename_swaps(OperationList& list);

}  // namespace ketwarp::detail
