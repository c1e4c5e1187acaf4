#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

// A file that a command writes when its work is done. Only rank 0 touches it.
class OutputFile {
 public:
  // Refuses a path that cannot be written, so that no long work is lost to it. Creates nothing.
  explicit OutputFile(std::string path);

  // Readers see either what was there before or all of `text`.
  void write(std::string_view text) const;

 private:
  std::string path_;
};

// Refuses an `output` option that names the file of one of the `others`. None need be given, or exist yet.
void refuse_same_file(const Arguments& arguments, const std::string& output,
                      std::initializer_list<const char*> others);

// The file of --plot, if that is given.
[[nodiscard]] std::optional<OutputFile> plot_file(const Arguments& arguments);

}  // namespace ketwarp::cli
