#include "circuits/formats/tables/edge_columns.hpp"

#include <algorithm>
#include <string>

#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

std::string letters_of(const TextCell& cell) {
  std::string letters = lower_case(cell.raw);
  std::erase_if(letters, [](char c) { return is_ascii(c) && !is_letter(c); });
  return letters;
}

// Removes from `open` the first column with one of the names, which may go on as in source_id or from_node.
std::optional<std::size_t> take_column(CellRow header, std::vector<std::size_t>& open,
                                       std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find_if(open, [&](std::size_t column) {
    std::string letters = letters_of(header[column]);
    for (const std::string_view ending : {"id", "node", "vertex"}) {
      if (letters.size() > ending.size() && letters.ends_with(ending))
        letters.resize(letters.size() - ending.size());
    }
    return std::ranges::count(names, letters) > 0;
  });
  if (found == open.end()) return {};
  const std::size_t column = *found;
  open.erase(found);
  return column;
}

}  // namespace

bool is_called(const TextCell& cell, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, letters_of(cell)) > 0;
}

std::optional<EdgeColumns> columns_named_by(CellRow header, char separator) {
  if (std::ranges::any_of(header, holds_number)) return {};
  std::vector<std::size_t> open;
  for (std::size_t c = 0; c < header.size(); ++c) {
    if (!names_an_index(header[c].raw) && !is_called(header[c], {"edge", "edgeid"})) open.push_back(c);
  }
  EdgeColumns columns{.weight = take_column(header, open, {"weight", "weights", "w", "cost", "value"}),
                      .count = std::max<std::size_t>(header.size(), 3)};
  std::vector<std::size_t> rest = open;
  const auto u =
      take_column(header, rest, {"source", "src", "from", "u", "i", "start", "tail", "nodea", "origin"});
  const auto v = take_column(
      header, rest, {"target", "dst", "to", "v", "j", "end", "head", "nodeb", "dest", "destination"});
  if (u && v) {
    columns.u = *u;
    columns.v = *v;
    columns.unknown = rest;
    return columns;
  }
  // Beside an index or a weight, two other columns are the vertices; but between spaces, words may be a
  // title.
  if (open.size() == header.size() || open.size() < 2) return {};
  const bool are_a_pair = letters_of(header[open[0]]) == letters_of(header[open[1]]) ||
                          header[open[0]].raw.size() + header[open[1]].raw.size() == 2;
  if (!are_a_pair && (open.size() > 2 || separator == ' ')) return {};
  columns.u = open[0];
  columns.v = open[1];
  columns.unknown.assign(open.begin() + 2, open.end());
  return columns;
}

}  // namespace ketwarp::detail
