// Input texts, places in them, and messages that point there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {

// A byte of one of a SourceSet's texts. What the builder made has no position.
struct Position {
  static constexpr int kNone = -1;
  int source = kNone;
  std::uint32_t offset = 0;

  [[nodiscard]] bool is_known() const { return source != kNone; }
  bool operator==(const Position&) const = default;
};

// Copies share the texts, and views of a text live as long as any copy.
class SourceSet {
 public:
  // Keeps the text as plain_text() makes it, and refuses what is too large or plainly no text.
  int add(std::string_view name, std::string text);
  // Returns what to add to the `source` of a position in `other`.
  int append(const SourceSet& other);

  [[nodiscard]] std::size_t size() const { return sources_.size(); }
  [[nodiscard]] const std::string& name(int source) const { return sources_[source]->name; }
  [[nodiscard]] std::string_view text(int source) const { return sources_[source]->text; }

  // "FILE:LINE:COLUMN"
  [[nodiscard]] std::string locate(Position position) const;
  // Throws an InputError, or a plain Error if there is no position. `note` follows the caret.
  [[noreturn]] void fail(Position position, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input, std::string_view note = {}) const;

 private:
  struct Source {
    std::string name;
    std::string text;
  };
  std::vector<std::shared_ptr<const Source>> sources_;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& path);

}  // namespace ketwarp::detail
