// All 2^n amplitudes, on a CPU or a GPU or spread over ranks, and run by plans.
#pragma once

#include <memory>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// `options` names a back end. The reference keeps its states where the CPU does.
[[nodiscard]] Placement make_placement(const Options& options);

[[nodiscard]] SharedSpace make_full_space(Placement placement, int qubits);

}  // namespace ketwarp::detail
