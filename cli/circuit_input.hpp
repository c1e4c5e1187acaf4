// Reads the circuit that a command line names, with the folders that it may include from.
#pragma once

#include <string>

#include <ketwarp/circuit.hpp>

#include "cli/command.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {

[[nodiscard]] inline OptionSpec include_path_option() {
  return {.name = "--include-path",
          .value = "FOLDER",
          .help = "Where else an OpenQASM include may find its file",
          .repeatable = true};
}

[[nodiscard]] inline Circuit load_circuit(const Arguments& arguments, const std::string& option) {
  ReadOptions options;
  for (const std::string& folder : arguments.all("--include-path"))
    options.include_paths.emplace_back(folder);
  const std::string& path = arguments.text(option);
  return parse_circuit(read_text(path), path, options);
}

}  // namespace ketwarp::cli
