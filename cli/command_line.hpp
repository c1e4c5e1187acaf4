#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace ketwarp::cli {

// A command to run with its arguments, or else a text to print: the help or the version.
struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
  std::string text;
};

// Throws Error for bad usage.
[[nodiscard]] Invocation parse_command_line(std::span<const Command> commands, int argc,
                                            const char* const* argv);

}  // namespace ketwarp::cli
