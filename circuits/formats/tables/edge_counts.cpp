#include "circuits/formats/tables/edge_counts.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::detail {
namespace {

// What the rows below a line hold.
struct Census {
  std::size_t rows = 0;
  std::size_t edges = 0;  // Those listed again count once.
  std::size_t vertices = 0;
  std::uint64_t highest = 0;
  bool has_zero = false;
  bool all_are_weighted = true;

  Census(const CellGrid& grid, std::size_t first) : rows(grid.rows() - first) {
    std::set<std::string_view> names;
    std::set<std::pair<std::string_view, std::string_view>> pairs;
    for (std::size_t r = first; r < grid.rows(); ++r) {
      const CellRow row = grid.row(r);
      for (const TextCell& cell : {row[0], cell_at(row, 1)}) {
        names.insert(cell.raw);
        highest = std::max(highest, whole_number(cell).value_or(0));
        has_zero |= whole_number(cell) == 0U;
      }
      pairs.insert(std::minmax({row[0].raw, cell_at(row, 1).raw}));
      all_are_weighted &= row.size() > 2;
    }
    vertices = names.size();
    edges = pairs.size();
  }

  // The fewest vertices that these numbers allow.
  [[nodiscard]] std::uint64_t span() const { return highest + (has_zero ? 1 : 0); }
  [[nodiscard]] bool counts_edges(std::uint64_t count) const {
    return count == rows || (count == edges && rows == 2 * edges);
  }
};

[[noreturn]] void refuse_edge_count(const CellGrid& grid, const TextCell& stated, std::size_t edges) {
  grid.fail(stated, fmt::format("this line announces {} edges, but the file has {}", stated.raw, edges));
}

std::optional<std::uint64_t> lone_count(const CellGrid& grid, std::size_t index) {
  if (index + 1 >= grid.rows() || grid.row(index).size() != 1) return {};
  return whole_number(grid.row(index)[0]);
}

// The vertices, the edges, or the one and then the other.
std::size_t read_lone_counts(const CellGrid& grid, std::size_t first, std::uint64_t count, EdgeRows& found) {
  const std::optional<std::uint64_t> edges = lone_count(grid, first + 1);
  const std::size_t next = first + (edges ? 2 : 1);
  const Census below(grid, next);
  const TextCell cell = grid.row(first)[0];
  if (edges && !below.counts_edges(*edges)) refuse_edge_count(grid, grid.row(first + 1)[0], below.rows);
  if (count != below.span() && (count == below.vertices || (!edges && below.counts_edges(count))))
    return next;
  if (count < below.span() || below.highest == 0) {
    grid.fail(cell, fmt::format("a number alone counts the vertices or the edges, but the file has {} and {}",
                                below.vertices, below.rows));
  }
  if (count > below.span() && !edges)
    found.warnings.push_back(
        grid.warning(cell, "this is taken for the number of vertices, though not all have edges"));
  found.stated_vertices = count;
  return next;
}

// Gset's `VERTICES EDGES`, or Matrix Market's `VERTICES VERTICES EDGES`.
bool read_count_line(const CellGrid& grid, std::size_t first, EdgeRows& found) {
  const CellRow line = grid.row(first);
  const bool is_square = line.size() == 3 && line[0].raw == line[1].raw;
  const std::optional<std::uint64_t> vertices = whole_number(line[0]);
  const std::optional<std::uint64_t> edges = whole_number(line.back());
  if ((line.size() != 2 && !is_square) || !vertices || !edges) return false;
  const Census below(grid, first + 1);
  if (*vertices < below.highest) return false;
  const bool agrees = below.counts_edges(*edges);
  // As an edge, it would be a loop, or lead to a vertex far from all others.
  const bool is_no_edge = *edges > below.highest + 1 || (agrees && (is_square || *edges == *vertices));
  if (!agrees) {
    const bool counts_vertices = *vertices == below.vertices && *vertices == below.span();
    if (is_no_edge && (below.all_are_weighted || counts_vertices))
      refuse_edge_count(grid, line.back(), below.rows);
    return false;
  }
  if (!is_no_edge && !below.all_are_weighted) {
    grid.fail(line[0],
              fmt::format("this may be an edge, or announce {} vertices and {} edges; give the edge its "
                          "weight, or start the line of counts with '#'",
                          *vertices, *edges));
  }
  if (!is_no_edge) {
    found.warnings.push_back(grid.warning(
        line[0], "this line is taken for the numbers of vertices and edges; an edge needs its weight here"));
  }
  found.stated_vertices = vertices;
  return true;
}

}  // namespace

std::size_t read_counts(const CellGrid& grid, std::size_t first, EdgeRows& found) {
  if (first + 1 >= grid.rows()) return first;
  if (const std::optional<std::uint64_t> count = lone_count(grid, first))
    return read_lone_counts(grid, first, *count, found);
  return first + (read_count_line(grid, first, found) ? 1 : 0);
}

void check_edge_count(const CellGrid& grid, const TextCell& stated, const EdgeRows& found) {
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (const EdgeRow& edge : found.edges) pairs.insert(std::minmax({edge.u.raw, edge.v.raw}));
  const std::size_t rows = found.edges.size();
  const std::optional<std::uint64_t> count = whole_number(stated);
  if (count == rows || count == pairs.size() || (count == 2 * rows && rows == pairs.size())) return;
  refuse_edge_count(grid, stated, rows);
}

}  // namespace ketwarp::detail
