#pragma once

#include <ketwarp/entanglement.hpp>

#include "simulator/placement/cost_model.hpp"

namespace ketwarp::detail {

// Of schmidt_spectrum(), with `part` of the qubits on one side.
[[nodiscard]] Work schmidt_work(int qubits, int part, SchmidtMethod method);

}  // namespace ketwarp::detail
