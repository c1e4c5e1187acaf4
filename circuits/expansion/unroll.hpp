#pragma once

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// Replaces the body by a straight line of the gates that it applies. Throws unless expand() takes the tree.
void unroll(CircuitTree& tree);

}  // namespace ketwarp::detail
