#include "circuits/formats/tables/vertex_numbering.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"
#include "circuits/text/names.hpp"

namespace ketwarp::detail {
namespace {

// Each vertex without an edge doubles the work, so with more of them the numbers are only names.
constexpr std::uint64_t kMostUnusedNumbers = 3;

using SortKey = std::pair<std::string, std::string>;

// Each run of digits is preceded by its length, so that v2 comes before v10.
SortKey sort_key(const TextCell& cell) {
  const std::string name = canonical_name(cell.text());
  std::string key;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (is_digit(name[i]) && (i == 0 || !is_digit(name[i - 1])))
      key += fmt::format("{:010}", std::min(name.find_first_not_of("0123456789", i), name.size()) - i);
    key += to_upper(name[i]);
  }
  return {key, name};
}

class VertexNumbering {
 public:
  VertexNumbering(const CellGrid& grid, const EdgeRows& rows) : grid_(grid), rows_(rows) {
    for (const EdgeRow& row : rows.edges) cells_.insert(cells_.end(), {row.u, row.v});
    cells_.insert(cells_.end(), rows.listed_vertices.begin(), rows.listed_vertices.end());
  }

  Graph number(std::optional<int> first_vertex) {
    if (std::ranges::any_of(cells_, holds_number)) {
      read_numbers(first_vertex);
    } else {
      read_names();
    }
    return std::move(graph_);
  }

 private:
  template <class NumberOf>
  void add_edges(NumberOf number_of) {
    for (const EdgeRow& row : rows_.edges)
      graph_.edges.push_back({.u = number_of(row.u), .v = number_of(row.v)});
  }

  void check_count(const TextCell& cell, std::uint64_t vertices) const {
    if (vertices > kMaxQubits) grid_.fail(cell, fmt::format("a graph may have {} vertices", kMaxQubits));
  }

  void warn(const TextCell& cell, std::string_view message) {
    graph_.warnings.push_back(grid_.warning(cell, message));
  }

  void read_names() {
    std::map<SortKey, int> numbers;
    for (const TextCell& cell : cells_) {
      // A list from a program, or a line with another separator, must not pass for names.
      if (!cell.quoted && cell.raw.find_first_of("()[]{}<>,;") != std::string_view::npos) {
        grid_.fail(cell,
                   fmt::format("{} is not a vertex: write 'u v' a line, and put quotes around a name that "
                               "has brackets or separators",
                               in_quotes(cell.raw)));
      }
      if (const auto [entry, is_new] = numbers.emplace(sort_key(cell), 0); is_new)
        warn_if_alike(cell, entry->first.second);
      check_count(cell, numbers.size());
    }
    for (auto& [key, number] : numbers) {
      number = graph_.vertices++;
      graph_.names.push_back(key.second);
    }
    add_edges([&](const TextCell& cell) { return numbers.at(sort_key(cell)); });
  }

  void warn_if_alike(const TextCell& cell, const std::string& name) {
    const auto [earlier, is_first] = first_spelling_.emplace(bare_name(name), name);
    if (is_first || graph_.warnings.size() >= kMaxWarnings) return;
    const bool only_in_case = caseless_name(name) == caseless_name(earlier->second);
    warn(cell, fmt::format(
                   "{} and {} differ only in {}, but count as two vertices; spell them alike if they are one",
                   in_quotes(earlier->second), in_quotes(name),
                   only_in_case ? "case" : "accents, spaces, punctuation or case"));
  }

  [[nodiscard]] std::uint64_t value_of(const TextCell& cell) const {
    const std::optional<std::uint64_t> number = whole_number(cell);
    if (number) return *number;
    grid_.fail(cell,
               fmt::format("{} is not a vertex: either all are whole numbers, from 0 or 1, or all are names",
                           in_quotes(cell.raw)));
  }

  void read_numbers(std::optional<int> first_vertex) {
    std::set<std::uint64_t> used;
    for (const TextCell& cell : cells_) used.insert(value_of(cell));
    const std::uint64_t lowest = *used.begin();
    const std::uint64_t highest = *used.rbegin();
    const std::uint64_t first =
        first_vertex.value_or(lowest == 1 || (lowest > 0 && rows_.stated_vertices) ? 1 : 0);
    const std::uint64_t vertices = rows_.stated_vertices.value_or(highest + 1 - first);
    if (!first_vertex && !rows_.stated_vertices) {
      const std::uint64_t unused = vertices - used.size();
      if (unused > kMostUnusedNumbers) return take_numbers_as_names(used);
      if (first == 1) {
        warn(cells_[0],
             "no edge has vertex 0, so vertices are taken to count from 1; if 0 is a vertex without edges, "
             "pass "
             "--first-vertex 0");
      }
      // Gaps betray a mistyped number, or a line of counts that was taken for an edge.
      if (unused > 0)
        warn(cells_[0],
             fmt::format("the numbers imply {} vertices, but no edge has {} of them", vertices, unused));
    }
    check_count(cells_[0], vertices);
    for (const TextCell& cell : cells_) {
      if (value_of(cell) >= first && value_of(cell) - first < vertices) continue;
      grid_.fail(cell, fmt::format("vertex {} is out of range: the vertices are {} to {}", value_of(cell),
                                   first, static_cast<std::int64_t>(vertices + first) - 1));
    }
    graph_.vertices = static_cast<int>(vertices);
    add_edges([&](const TextCell& cell) { return static_cast<int>(value_of(cell) - first); });
    for (int i = 0; first == 1 && i < graph_.vertices; ++i) graph_.names.push_back(std::to_string(i + 1));
  }

  void take_numbers_as_names(const std::set<std::uint64_t>& used) {
    check_count(cells_[0], used.size());
    std::map<std::uint64_t, int> numbers;
    for (const std::uint64_t value : used) {
      numbers.emplace(value, graph_.vertices++);
      graph_.names.push_back(std::to_string(value));
    }
    add_edges([&](const TextCell& cell) { return numbers.at(value_of(cell)); });
    warn(cells_[0], fmt::format("the numbers go up to {}, but only {} are used, so they are taken as names; "
                                "--first-vertex keeps the others as vertices without edges",
                                *used.rbegin(), used.size()));
  }

  const CellGrid& grid_;
  const EdgeRows& rows_;
  std::vector<TextCell> cells_;
  std::map<std::string, std::string> first_spelling_;
  Graph graph_;
};

}  // namespace

Graph number_vertices(const CellGrid& grid, const EdgeRows& rows, std::optional<int> first_vertex) {
  return VertexNumbering(grid, rows).number(first_vertex);
}

}  // namespace ketwarp::detail
