#include <cstring>

#include "algorithms/optimizers/checkpoints/digest.hpp"
#include "algorithms/optimizers/checkpoints/format.hpp"
#include "tests/fuzz/target.hpp"

namespace ketwarp::fuzz {
namespace {

// No mutation would find the right checksum by itself.
std::string with_checksum(std::string bytes) {
  detail::Digest checksum;
  std::uint64_t word = 0;
  std::size_t at = 0;
  for (; at + (2 * sizeof word) <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    checksum.word(word);
  }
  word = checksum.value();
  if (at + sizeof word <= bytes.size()) std::memcpy(bytes.data() + at, &word, sizeof word);
  return bytes;
}

std::string rewritten(std::string_view bytes) {
  std::string result;
  write_checkpoint(detail::parse_checkpoint(bytes, "checkpoint"),
                   [&](std::string_view piece) { result += piece; });
  return result;
}

}  // namespace

void try_input(std::string_view bytes) {
  const std::string saved = rewritten(with_checksum(std::string(bytes)));
  try {
    require(rewritten(saved) == saved, "what is saved reads back the same");
  } catch (const Error& error) {
    require(false, error.what());
  }
  static_cast<void>(detail::parse_checkpoint(bytes, "checkpoint"));
}

}  // namespace ketwarp::fuzz
