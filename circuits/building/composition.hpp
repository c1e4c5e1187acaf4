// Whole-tree changes: joining two circuits, and undoing one.
#pragma once

#include <span>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// Qubit k of `other` becomes qubits[k], or stays k if there are none. The caller has checked them.
void append_tree(CircuitTree& tree, CircuitTree other, std::span<const int> qubits);

// Drops measurements and resets, and throws unless expand() takes the tree.
void invert_tree(CircuitTree& tree);

}  // namespace ketwarp::detail
