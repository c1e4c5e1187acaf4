// Parsed JSON that remembers where each value was, which nlohmann's own tree does not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

// Values are stored in the order of the text, each followed by its contents. A member of an object is a
// string and then its value.
struct JsonNode {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };
  Kind kind = Kind::null;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;   // Bytes of a string; nodes within an array or object.
  std::uint32_t start = 0;  // Of a string, in the document's pool.
  double number = 0;        // Or a boolean.
};

class JsonDocument;

// A view into a document. Asking for the wrong kind is an input error at the value, which calls it `role`.
class JsonValue {
 public:
  JsonValue(const JsonDocument& document, const JsonNode& node) : document_(&document), node_(&node) {}

  [[nodiscard]] bool is(JsonNode::Kind kind) const { return node_->kind == kind; }
  [[nodiscard]] Position position() const;
  [[noreturn]] void fail(std::string_view message, ErrorKind kind = ErrorKind::invalid_input) const;

  [[nodiscard]] bool boolean(std::string_view role) const;
  [[nodiscard]] double number(std::string_view role) const;
  [[nodiscard]] int integer(std::string_view role) const;
  [[nodiscard]] std::string_view string(std::string_view role) const;
  [[nodiscard]] std::vector<JsonValue> items(std::string_view role) const;
  // Each key of an object, with its value.
  [[nodiscard]] std::vector<std::pair<JsonValue, JsonValue>> members(std::string_view role) const;

  [[nodiscard]] std::optional<JsonValue> find(std::string_view key, std::string_view role) const;
  [[nodiscard]] JsonValue at(std::string_view key, std::string_view role) const;
  // Refuses a key that is not among these, or that is there twice.
  void check_keys(std::span<const std::string_view> allowed, std::string_view role) const;
  void check_keys(std::initializer_list<std::string_view> allowed, std::string_view role) const {
    check_keys(std::span(allowed.begin(), allowed.size()), role);
  }

 private:
  void require(JsonNode::Kind kind, std::string_view role) const;

  const JsonDocument* document_;
  const JsonNode* node_;
};

class JsonDocument {
 public:
  JsonDocument(const SourceSet& sources, int source);

  [[nodiscard]] JsonValue root() const { return {*this, nodes_.front()}; }

 private:
  friend class JsonValue;
  const SourceSet* sources_;
  int source_;
  std::vector<JsonNode> nodes_;
  std::string strings_;
};

}  // namespace ketwarp::detail
