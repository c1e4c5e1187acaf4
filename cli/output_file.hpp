#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

// A file that a command writes when its work is done. Only rank 0 touches it.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}

  // Readers see either what was there before or all of `text`.
  void write(std::string_view text) const;

 private:
  std::string path_;
};

// The file of an option that check_outputs() knows, if that is given.
[[nodiscard]] std::optional<OutputFile> output_file(const Arguments& arguments, const std::string& option);

[[nodiscard]] inline std::optional<OutputFile> plot_file(const Arguments& arguments) {
  return output_file(arguments, "--plot");
}

}  // namespace ketwarp::cli
