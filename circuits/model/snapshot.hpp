// All that a circuit holds, as bytes for another process of the same release. No text format keeps as much.
#pragma once

#include <string>
#include <string_view>

#include <ketwarp/circuit.hpp>

namespace ketwarp::detail {

[[nodiscard]] std::string snapshot_of(const Circuit& circuit);
// Throws ErrorKind::invalid_input if the bytes are damaged. They are trusted otherwise.
[[nodiscard]] Circuit circuit_of_snapshot(std::string_view bytes);

}  // namespace ketwarp::detail
