#pragma once

#include "circuits/tree.hpp"

namespace ketwarp::detail {

// Replaces the body by a straight line of the gates that it applies. Throws unless expand() takes the tree.
void flatten(CircuitTree& tree);

}  // namespace ketwarp::detail
