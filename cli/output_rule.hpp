// The one rule for every file that a command writes: it is no input, no other output, and replaces no file of
// another kind.
#pragma once

#include <string_view>

#include "cli/command.hpp"

namespace ketwarp::cli {

// The first line of a circuit that a search found. Only such a circuit may be replaced.
inline constexpr std::string_view kSavedCircuitMark = "// Found by ketwarp vqe\n";

// Also refuses a path that cannot be written, so that no long work is lost to it. Creates nothing.
void check_outputs(const Command& command, const Arguments& arguments);

}  // namespace ketwarp::cli
