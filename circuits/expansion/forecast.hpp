#pragma once

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// Refuses a tree whose plain calls and constant loops alone pass the limit on gates, without unfolding them.
void refuse_if_too_many_gates(const CircuitTree& tree);

}  // namespace ketwarp::detail
