#include "algorithms/optimizers/checkpoints/format.hpp"

#include <bit>
#include <cstring>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "algorithms/optimizers/checkpoints/digest.hpp"

namespace ketwarp::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "ketwarp checkpt\n";
constexpr std::uint64_t kVersion = 2;
constexpr std::size_t kWord = sizeof(std::uint64_t);

// `bytes` is a whole number of words.
void add_words(Digest& checksum, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kWord) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, kWord);
    checksum.word(word);
  }
}

class WordWriter {
 public:
  explicit WordWriter(const std::function<void(std::string_view)>& write) : write_(write) {}

  void bytes(std::string_view bytes) {
    add_words(checksum_, bytes);
    write_(bytes);
  }
  void word(std::uint64_t word) { bytes({reinterpret_cast<const char*>(&word), kWord}); }

  void facts(const ProblemFacts& facts) {
    word(facts.size());
    for (const auto& [name, digest] : facts) {
      const std::size_t words = (name.size() / kWord) + 1;
      word(words);
      bytes(name + std::string((words * kWord) - name.size(), '\0'));
      word(digest);
    }
  }

  void tape(const AnswerTape& tape) {
    word(tape.size());
    bytes({reinterpret_cast<const char*>(tape.data()), tape.size() * kWord});
  }

  void finish() { word(checksum_.value()); }

 private:
  const std::function<void(std::string_view)>& write_;
  Digest checksum_;
};

class WordReader {
 public:
  WordReader(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {}

  [[noreturn]] void fail(std::string_view reason) const {
    throw Error(ErrorKind::invalid_input, fmt::format("the checkpoint '{}' is damaged: {}", name_, reason));
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view words(std::uint64_t count) {
    if (count > rest_.size() / kWord) fail("it ends too soon");
    const std::string_view taken = rest_.substr(0, count * kWord);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t word() {
    std::uint64_t word = 0;
    std::memcpy(&word, words(1).data(), kWord);
    return word;
  }

  ProblemFacts facts() {
    ProblemFacts facts;
    for (std::uint64_t left = word(); left > 0; --left) {
      const std::string_view padded = words(word());
      facts[std::string(padded.substr(0, padded.find('\0')))] = word();
    }
    return facts;
  }

  AnswerTape tape() {
    const std::string_view bytes = words(word());
    AnswerTape tape(bytes.size() / kWord);
    if (!tape.empty()) std::memcpy(tape.data(), bytes.data(), bytes.size());
    return tape;
  }

 private:
  std::string_view rest_;
  std::string_view name_;
};

}  // namespace

void write_checkpoint(const CheckpointContents& contents,
                      const std::function<void(std::string_view)>& write) {
  WordWriter writer(write);
  writer.bytes(kMagic);
  writer.word(kVersion);
  writer.word(contents.seed);
  writer.facts(contents.problem);
  writer.facts(contents.settings);
  writer.word(contents.sections.size());
  for (const CheckpointSection& section : contents.sections) {
    writer.facts(section.objective);
    writer.word(section.tapes.size());
    for (const AnswerTape& tape : section.tapes) writer.tape(tape);
  }
  writer.finish();
}

CheckpointContents parse_checkpoint(std::string_view bytes, std::string_view name) {
  if (!bytes.starts_with(kMagic)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("'{}' is not a ketwarp checkpoint, or its start is damaged", name));
  }
  WordReader reader(bytes.substr(kMagic.size()), name);
  const std::uint64_t version = reader.word();
  if (version < 1 || version > kVersion) {
    throw Error(
        ErrorKind::unsupported,
        fmt::format("the checkpoint '{}' is damaged or from a later release: its version is {}, not 1 to {}",
                    name, version, kVersion));
  }
  CheckpointContents contents;
  contents.seed = reader.word();
  contents.problem = reader.facts();
  contents.settings = reader.facts();
  // No count is trusted with an allocation: each item must first be there.
  for (std::uint64_t sections = reader.word(); sections > 0; --sections) {
    CheckpointSection& section = contents.sections.emplace_back();
    if (version > 1) section.objective = reader.facts();
    for (std::uint64_t tapes = reader.word(); tapes > 0; --tapes) section.tapes.push_back(reader.tape());
  }
  const std::uint64_t recorded = reader.word();
  if (!reader.at_end()) reader.fail("bytes follow its end");
  Digest checksum;
  add_words(checksum, bytes.substr(0, bytes.size() - kWord));
  if (checksum.value() != recorded) reader.fail("its checksum is wrong");
  return contents;
}

}  // namespace ketwarp::detail
