// A checkpoint's contents, and its bytes. docs/optimizers.md describes them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::detail {

// A digest for each named part of a problem.
using ProblemFacts = std::map<std::string, std::uint64_t>;

// The answers that one start was given. Each is its length, a mark of the point, and that many numbers.
using AnswerTape = std::vector<double>;

// A search with a tape for each start, or a remembered result as one tape of bare numbers.
struct CheckpointSection {
  ProblemFacts objective;  // What the library knows of it. Version 1 has none.
  std::vector<AnswerTape> tapes;
};

struct CheckpointContents {
  std::uint64_t seed = 0;
  ProblemFacts problem;   // What the caller named.
  ProblemFacts settings;  // Of the first search.
  std::vector<CheckpointSection> sections;
};

// Hands the bytes to `write` piece by piece.
void write_checkpoint(const CheckpointContents& contents, const std::function<void(std::string_view)>& write);

// Throws ErrorKind::invalid_input, or unsupported for a later version. `name` is the file's, for messages.
[[nodiscard]] CheckpointContents parse_checkpoint(std::string_view bytes, std::string_view name);

}  // namespace ketwarp::detail
