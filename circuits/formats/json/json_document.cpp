#include "circuits/formats/json/json_document.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

using Kind = JsonNode::Kind;

// Counts what the parser has read, since its events carry no position.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  std::string_view::const_iterator at;
  std::size_t* count;

  reference operator*() const { return *at; }
  CountingIterator& operator++() {
    ++at;
    ++*count;
    return *this;
  }
  bool operator==(const CountingIterator& other) const { return at == other.at; }
};

// nlohmann's SAX interface.
class Recorder {
 public:
  Recorder(const SourceSet& sources, int source, std::vector<JsonNode>& nodes, std::string& strings)
      : sources_(&sources),
        source_(source),
        text_(sources.text(source)),
        nodes_(&nodes),
        strings_(&strings) {}

  void run() {
    nlohmann::json::sax_parse(CountingIterator{text_.begin(), &read_}, CountingIterator{text_.end(), &read_},
                              this);
    // The parser takes a null character for the end.
    if (const std::size_t null = text_.find('\0'); null != std::string_view::npos)
      fail(null, "malformed JSON: a null character");
  }

  bool null() { return add({.kind = Kind::null}); }
  bool boolean(bool value) { return add({.kind = Kind::boolean, .number = value ? 1.0 : 0.0}); }
  bool number_integer(std::int64_t value) {
    return add({.kind = Kind::number, .number = static_cast<double>(value)});
  }
  bool number_unsigned(std::uint64_t value) {
    return add({.kind = Kind::number, .number = static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& /*text*/) {
    return add({.kind = Kind::number, .number = value});
  }
  static bool binary(nlohmann::json::binary_t& /*never in text*/) { return false; }
  bool key(std::string& value) { return string(value); }
  bool string(std::string& value) {
    const auto start = static_cast<std::uint32_t>(strings_->size());
    *strings_ += value;
    return add({.kind = Kind::string, .size = static_cast<std::uint32_t>(value.size()), .start = start});
  }
  bool start_object(std::size_t /*unknown*/) { return open(Kind::object); }
  bool start_array(std::size_t /*unknown*/) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool parse_error(std::size_t read, const std::string& /*token*/, const nlohmann::json::exception& error) {
    const std::size_t last = text_.find_last_not_of(" \t\r\n") + 1;
    if (read > text_.size()) fail(last, "malformed JSON: unexpected end of file");
    if (text_[read - 1] == '/') fail(read - 1, "malformed JSON: it cannot hold comments");
    // What follows its own account of the position, without the echo of the input.
    std::string_view reason = error.what();
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find("] ") + 2);
    fail(read - 1, "malformed JSON: " + printable(reason.substr(0, reason.find("; last read"))));
  }

 private:
  [[noreturn]] void fail(std::size_t offset, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const {
    sources_->fail({.source = source_, .offset = static_cast<std::uint32_t>(offset)}, message, kind);
  }

  bool add(JsonNode node) {
    node.offset = static_cast<std::uint32_t>(text_.find_first_not_of(" \t\r\n,:", previous_end_));
    previous_end_ = read_;
    nodes_->push_back(node);
    return true;
  }

  bool open(Kind kind) {
    open_.push_back(nodes_->size());
    add({.kind = kind});
    if (open_.size() > kMaxSyntaxDepth) {
      fail(nodes_->back().offset, fmt::format("the JSON is nested more than {} deep", kMaxSyntaxDepth),
           ErrorKind::unsupported);
    }
    return true;
  }

  bool close() {
    (*nodes_)[open_.back()].size = static_cast<std::uint32_t>(nodes_->size() - open_.back() - 1);
    open_.pop_back();
    previous_end_ = read_;
    return true;
  }

  const SourceSet* sources_;
  int source_;
  std::string_view text_;
  std::vector<JsonNode>* nodes_;
  std::string* strings_;
  std::vector<std::size_t> open_;
  std::size_t read_ = 0;
  std::size_t previous_end_ = 0;
};

const JsonNode* after(const JsonNode* node) {
  return node + 1 + (node->kind >= Kind::array ? node->size : 0);
}

std::string_view describe(Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"null", "true or false", "a number", "a string", "a list", "an object"});
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace

JsonDocument::JsonDocument(const SourceSet& sources, int source) : sources_(&sources), source_(source) {
  Recorder(sources, source, nodes_, strings_).run();
}

Position JsonValue::position() const { return {.source = document_->source_, .offset = node_->offset}; }

void JsonValue::fail(std::string_view message, ErrorKind kind) const {
  document_->sources_->fail(position(), message, kind);
}

void JsonValue::require(Kind kind, std::string_view role) const {
  if (!is(kind)) fail(fmt::format("{} must be {}, not {}", role, describe(kind), describe(node_->kind)));
}

bool JsonValue::boolean(std::string_view role) const {
  require(Kind::boolean, role);
  return node_->number != 0;
}

double JsonValue::number(std::string_view role) const {
  require(Kind::number, role);
  return node_->number;
}

int JsonValue::integer(std::string_view role) const {
  const double value = number(role);
  if (value != std::trunc(value)) fail(fmt::format("{} must be an integer, not {}", role, value));
  if (std::abs(value) > std::numeric_limits<int>::max())
    fail(fmt::format("{} is out of range: {}", role, value));
  return static_cast<int>(value);
}

std::string_view JsonValue::string(std::string_view role) const {
  require(Kind::string, role);
  return std::string_view(document_->strings_).substr(node_->start, node_->size);
}

std::vector<JsonValue> JsonValue::items(std::string_view role) const {
  require(Kind::array, role);
  std::vector<JsonValue> values;
  for (const JsonNode* item = node_ + 1; item != after(node_); item = after(item))
    values.emplace_back(*document_, *item);
  return values;
}

std::vector<std::pair<JsonValue, JsonValue>> JsonValue::members(std::string_view role) const {
  require(Kind::object, role);
  std::vector<std::pair<JsonValue, JsonValue>> pairs;
  for (const JsonNode* name = node_ + 1; name != after(node_); name = after(name + 1))
    pairs.emplace_back(JsonValue(*document_, *name), JsonValue(*document_, name[1]));
  return pairs;
}

std::optional<JsonValue> JsonValue::find(std::string_view key, std::string_view role) const {
  require(Kind::object, role);
  for (const JsonNode* name = node_ + 1; name != after(node_); name = after(name + 1)) {
    if (JsonValue(*document_, *name).string("a key") == key) return JsonValue(*document_, name[1]);
  }
  return {};
}

JsonValue JsonValue::at(std::string_view key, std::string_view role) const {
  if (const std::optional<JsonValue> value = find(key, role)) return *value;
  fail(fmt::format("{} needs the key \"{}\"", role, key));
}

void JsonValue::check_keys(std::span<const std::string_view> allowed, std::string_view role) const {
  require(Kind::object, role);
  for (const JsonNode* name = node_ + 1; name != after(node_); name = after(name + 1)) {
    const JsonValue key(*document_, *name);
    const std::string_view text = key.string("a key");
    if (std::ranges::find(allowed, text) == allowed.end()) {
      const std::vector<std::string> names(allowed.begin(), allowed.end());
      key.fail(fmt::format("unknown key {} in {}, whose keys are: {}", in_quotes(text), role, listed(names)));
    }
    if (at(text, role).node_ != name + 1) key.fail(fmt::format("the key {} is given twice", in_quotes(text)));
  }
}

}  // namespace ketwarp::detail
