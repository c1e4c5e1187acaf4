// Finds and reads the files that `include` names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

class IncludeStack {
 public:
  // Source 0 of `sources` is the circuit's own file.
  IncludeStack(SourceSet& sources, const ReadOptions& options);

  // Reads `file`, named at `position`, into a new source, which it returns.
  int open(std::string_view file, Position position);
  void close() { open_files_.pop_back(); }
  [[nodiscard]] bool can_open(std::string_view file) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> allowed_paths(std::string_view file) const;
  [[nodiscard]] std::filesystem::path find(std::string_view file, Position position) const;

  SourceSet* sources_;
  const ReadOptions* options_;
  std::vector<std::filesystem::path> open_files_;
  std::size_t bytes_read_ = 0;
};

}  // namespace ketwarp::detail
