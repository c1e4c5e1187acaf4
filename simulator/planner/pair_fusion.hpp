#pragma once

#include "simulator/planner/operations.hpp"

namespace ketwarp::detail {

// Multiplies each run of constant operations on two wires together where that is cheaper: into phases, as for
// cx rz cx, into a swap with phases, into parity blocks, or into a dense matrix. That then hands its
// one-qubit factors on to the matrices after it.
void fuse_pairs(OperationList& list);

}  // namespace ketwarp::detail
