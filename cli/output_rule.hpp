// The one rule for every file that a command writes: it is no input, no other output, and replaces no file of
// another kind.
#pragma once

#include "cli/command.hpp"

namespace ketwarp::cli {

// Also refuses a path that cannot be written, so that no long work is lost to it. Creates nothing.
void check_outputs(const Command& command, const Arguments& arguments);

}  // namespace ketwarp::cli
