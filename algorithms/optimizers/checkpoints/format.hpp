// A checkpoint's contents, and its bytes. Version 2 is in little-endian words of 8 bytes, and a list is its
// length and then its items:
//
//   header              "ketwarp checkpt" and a line feed; the version; the seed
//   problem, settings   two lists of a name and a digest; a name is a list of words that ends in zero bytes
//   sections            for each search, the names and digests of its objective, then a list of tapes
//   checksum            a digest of all the words before it
//
// A tape is a list of doubles. A point's mark is a weighted sum of its parameters, which is compared to about
// ten digits. Version 1 has no objective in its sections, and is written as version 2 when it grows.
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
