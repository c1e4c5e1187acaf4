// A subcommand as plain data, so that only command_line.cpp depends on the argument parser.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace ketwarp::cli {

enum class ExitStatus : std::uint8_t {
  done = 0,
  difference = 1,
  bad_input = 2,
  resource_failure = 3,  // Memory, a device, or standard output.
  interrupted = 130,
};

struct OptionSpec {
  std::string name;   // "--shots", or a bare word for a positional argument.
  std::string value;  // What the help calls the value; empty for a flag.
  std::string help;
  bool required = false;
  bool repeatable = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<OptionSpec> options;
  // Options that only related commands take. They are refused by name.
  std::vector<std::string> unsupported;
  std::string examples;
  ExitStatus (*run)(const Arguments&, Console&) = nullptr;
  // Otherwise, under a launcher, rank 0 runs it alone.
  bool uses_ranks = true;
};

Command run_command();
Command verify_command();
Command gradient_command();
Command sweep_command();
Command kernel_command();
Command vqe_command();
Command qaoa_command();
Command exact_command();
Command evolve_command();
Command entropy_command();
Command plan_command();
Command convert_command();
Command draw_command();
Command devices_command();

}  // namespace ketwarp::cli
