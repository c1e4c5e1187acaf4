// Reads the circuits that QClojure exports as JSON, which docs/formats.md describes.
#pragma once

#include "circuits/formats/json/json_document.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

[[nodiscard]] bool is_qclojure(const JsonValue& root);

// Fills `tree`, which is empty but for the text in its source 0.
void read_qclojure(CircuitTree& tree, const JsonValue& root);

}  // namespace ketwarp::detail
