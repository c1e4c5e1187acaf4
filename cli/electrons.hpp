#pragma once

#include <optional>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

// --electrons N or `any`, and otherwise what the Hamiltonian's file says.
[[nodiscard]] inline std::optional<int> read_electrons(const Arguments& arguments,
                                                       std::optional<int> from_file, int qubits) {
  if (!arguments.has("--electrons")) return from_file;
  if (arguments.text("--electrons") == "any") return std::nullopt;
  return static_cast<int>(parse_integer("--electrons", arguments.text("--electrons"), 0, qubits));
}

}  // namespace ketwarp::cli
