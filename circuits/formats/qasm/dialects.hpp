// What the standard headers and the exporting tools mean by a name.
#pragma once

#include <string_view>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

inline constexpr std::string_view kBraketHeader = "braket_gates.inc";

// The built-in header that `file` stands for, in whatever folder and with `.inc`, `.qasm` or no ending. Empty
// if there is none.
[[nodiscard]] std::string_view standard_header_named(std::string_view file);
// Under any other of those names, a file that is really there wins.
[[nodiscard]] bool is_never_read(std::string_view file);

// Whether every copy of a standard header defines `gate`, so that a file which includes it cannot.
[[nodiscard]] bool header_defines(std::string_view header, std::string_view gate);

[[nodiscard]] bool is_braket_gate(std::string_view name);
// Braket's U lacks the phase that OpenQASM 3 gives it.
void use_braket_u(CircuitTree& tree);

// For a source with no OPENQASM line: 2 if it says `qreg` or includes qelib1.inc, and otherwise 3.
[[nodiscard]] int guess_version(const SourceSet& sources, int source);

}  // namespace ketwarp::detail
