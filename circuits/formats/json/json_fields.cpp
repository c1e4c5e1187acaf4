#include "circuits/formats/json/json_fields.hpp"

#include <fmt/core.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {

void check_format(const JsonValue& object, int version, std::string_view role) {
  const JsonValue format = object.at("format", role);
  if (const int found = format.integer("format"); found != version) {
    format.fail(fmt::format("format {} is not supported: this release reads format {}", found, version),
                ErrorKind::unsupported);
  }
}

std::vector<HostComplex> read_matrix(const JsonValue& matrix) {
  const std::vector<JsonValue> rows = matrix.items("matrix");
  std::vector<HostComplex> entries;
  for (const JsonValue& row : rows) {
    const std::vector<JsonValue> items = row.items("a row of a matrix");
    if (items.size() != rows.size()) {
      row.fail(fmt::format("the matrix must be square: it has {}, and this one has length {}",
                           counted(rows.size(), "row"), items.size()));
    }
    for (const JsonValue& item : items) {
      if (item.is(JsonNode::Kind::number)) {
        entries.emplace_back(item.number("an entry"));
        continue;
      }
      const std::vector<JsonValue> parts = item.items("an entry that is not a number");
      if (parts.size() != 2) item.fail("a complex entry is written [real, imaginary]");
      entries.emplace_back(parts[0].number("a real part"), parts[1].number("an imaginary part"));
    }
  }
  return entries;
}

}  // namespace ketwarp::detail
