#include "circuits/formats/tables/parameter_file.hpp"

#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "circuits/formats/json/json_document.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Kind = JsonNode::Kind;
using NamedValues = std::map<std::string, double>;

// The items of a list named t are t[0], t[1] and so on. Messages point at `key`.
void add_values(NamedValues& values, const std::string& name, const JsonValue& value, const JsonValue& key) {
  if (value.is(Kind::array)) {
    const std::vector<JsonValue> items = value.items(name);
    if (items.empty()) key.fail(fmt::format("the list for {} is empty", in_quotes(name)));
    for (std::size_t i = 0; i < items.size(); ++i)
      add_values(values, fmt::format("{}[{}]", name, i), items[i], items[i]);
    return;
  }
  if (!value.is(Kind::number)) key.fail(fmt::format("the value of {} is not a number", in_quotes(name)));
  if (!values.emplace(name, value.number(name)).second)
    key.fail(fmt::format("\"{}\" is given twice", printable(name)));
}

NamedValues by_name(const JsonValue& object) {
  NamedValues values;
  for (const auto& [key, value] : object.members("the parameters"))
    add_values(values, std::string(key.string("a name")), value, key);
  return values;
}

NamedValues by_position(const JsonValue& list, std::span<const std::string> names) {
  const std::vector<JsonValue> items = list.items("the parameters");
  if (items.size() != names.size()) {
    list.fail(fmt::format("the list has {}, but the circuit has {}{}", counted(items.size(), "value"),
                          counted(names.size(), "parameter"), names.empty() ? "" : ": " + listed(names)));
  }
  NamedValues values;
  for (std::size_t i = 0; i < names.size(); ++i)
    values[names[i]] = items[i].number(fmt::format("the value for {}", in_quotes(names[i])));
  return values;
}

}  // namespace

NamedValues parse_parameter_file(std::string text, std::string_view source_name,
                                 std::span<const std::string> names) {
  SourceSet sources;
  const JsonDocument document(sources, sources.add(source_name, std::move(text)));
  JsonValue given = document.root();
  if (given.is(Kind::object)) {
    const std::optional<JsonValue> inner = given.find("parameters", "the file");
    if (inner && (inner->is(Kind::object) || inner->is(Kind::array))) given = *inner;
  }
  if (given.is(Kind::object)) return by_name(given);
  if (!given.is(Kind::array)) given.fail("expected a JSON object or list of parameter values");
  return by_position(given, names);
}

NamedValues parse_parameter_list(std::string text, std::string_view source_name, const std::string& name) {
  SourceSet sources;
  const JsonDocument document(sources, sources.add(source_name, std::move(text)));
  NamedValues values;
  add_values(values, name, document.root(), document.root());
  return values;
}

}  // namespace ketwarp::detail
