// Reads ketwarp's JSON, which docs/formats.md describes.
#pragma once

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// Fills `tree`, which is empty but for the text in its source 0.
void parse_json_circuit(CircuitTree& tree);

}  // namespace ketwarp::detail
