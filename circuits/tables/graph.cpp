#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/graph.hpp>

#include "circuits/limits.hpp"
#include "circuits/tables/edge_rows.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp {
namespace {

using detail::CellGrid;
using detail::EdgeRow;
using detail::EdgeRows;
using detail::TextCell;

// Each run of digits is preceded by its length, so that v2 comes before v10.
std::pair<std::string, std::string> sort_key(const std::string& name) {
  std::string key;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (detail::is_digit(name[i]) && (i == 0 || !detail::is_digit(name[i - 1])))
      key += fmt::format("{:010}", std::min(name.find_first_not_of("0123456789", i), name.size()) - i);
    key += detail::to_upper(name[i]);
  }
  return {key, name};
}

void number_named_vertices(const CellGrid& grid, const EdgeRows& rows, Graph& graph) {
  std::map<std::pair<std::string, std::string>, int> numbers;
  for (const EdgeRow& row : rows.edges) {
    for (const TextCell& vertex : {row.u, row.v}) {
      // A list from a program, or a line with another separator, must not pass for names.
      if (!vertex.quoted && vertex.raw.find_first_of("()[]{}<>,;") != std::string_view::npos) {
        grid.fail(vertex,
                  fmt::format("{} is not a vertex: write 'u v' a line, and put quotes around a name that "
                              "has brackets or separators",
                              detail::in_quotes(vertex.raw)));
      }
      numbers.emplace(sort_key(vertex.text()), 0);
      if (numbers.size() > detail::kMaxQubits)
        grid.fail(vertex, fmt::format("a graph may have {} vertices", detail::kMaxQubits));
    }
  }
  for (auto& [key, number] : numbers) {
    number = graph.vertices++;
    graph.names.push_back(key.second);
  }
  for (const EdgeRow& row : rows.edges)
    graph.edges.push_back({.u = numbers.at(sort_key(row.u.text())), .v = numbers.at(sort_key(row.v.text()))});
}

int vertex_number(const CellGrid& grid, const TextCell& cell) {
  const std::optional<std::uint64_t> number = detail::whole_number(cell);
  if (!number) {
    grid.fail(cell,
              fmt::format("{} is not a vertex: either all are whole numbers, from 0 or 1, or all are names",
                          detail::in_quotes(cell.raw)));
  }
  if (*number >= detail::kMaxQubits)
    grid.fail(cell, fmt::format("vertex {} is too high: a graph may have {} vertices", *number,
                                detail::kMaxQubits));
  return static_cast<int>(*number);
}

void read_numbered_vertices(const CellGrid& grid, const EdgeRows& rows, const GraphOptions& options,
                            Graph& graph) {
  int lowest = detail::kMaxQubits;
  int highest = 0;
  for (const EdgeRow& row : rows.edges) {
    const Edge edge{.u = vertex_number(grid, row.u), .v = vertex_number(grid, row.v)};
    lowest = std::min({lowest, edge.u, edge.v});
    highest = std::max({highest, edge.u, edge.v});
    graph.edges.push_back(edge);
  }
  const int first =
      options.first_vertex.value_or(lowest == 1 || (lowest > 0 && rows.stated_vertices) ? 1 : 0);
  if (first == 1 && !options.first_vertex && !rows.stated_vertices) {
    graph.warnings.push_back(grid.warning(
        rows.edges[0].u,
        "no edge has vertex 0, so vertices are taken to count from 1; if 0 is a vertex without edges, pass "
        "--first-vertex 0"));
  }
  if (rows.stated_vertices > detail::kMaxQubits)
    grid.fail(grid.row(0)[0], fmt::format("a graph may have {} vertices", detail::kMaxQubits));
  graph.vertices = static_cast<int>(rows.stated_vertices.value_or(highest + 1 - first));
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    Edge& edge = graph.edges[i];
    edge.u -= first;
    edge.v -= first;
    for (const auto& [number, cell] :
         {std::pair(edge.u, rows.edges[i].u), std::pair(edge.v, rows.edges[i].v)}) {
      if (number >= 0 && number < graph.vertices) continue;
      grid.fail(cell, fmt::format("vertex {} is out of range: the vertices are {} to {}", number + first,
                                  first, graph.vertices - 1 + first));
    }
  }
  for (int i = 0; first == 1 && i < graph.vertices; ++i) graph.names.push_back(std::to_string(i + 1));
}

// Gaps betray numbers that are only names, or a line of counts that was taken for an edge.
void warn_of_unused_vertices(const CellGrid& grid, const EdgeRows& rows, Graph& graph) {
  std::vector<bool> is_used(graph.vertices);
  for (const Edge& edge : graph.edges) is_used[edge.u] = is_used[edge.v] = true;
  const auto unused = std::ranges::count(is_used, false);
  if (unused == 0) return;
  graph.warnings.push_back(grid.warning(
      rows.edges[0].u,
      fmt::format("the numbers imply {} vertices, but no edge has {} of them", graph.vertices, unused)));
}

// Drops loops. Each kind of oddity is reported once.
void review_edges(const CellGrid& grid, const EdgeRows& rows, Graph& graph) {
  std::set<std::pair<int, int>> seen;
  bool has_loop = false;
  bool has_repeat = false;
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    const Edge& edge = graph.edges[i];
    const TextCell& cell = rows.edges[i].u;
    if (edge.u == edge.v) {
      if (!std::exchange(has_loop, true))
        graph.warnings.push_back(grid.warning(cell, "edges from a vertex to itself are left out"));
    } else if (!seen.insert(std::minmax(edge.u, edge.v)).second && !std::exchange(has_repeat, true)) {
      graph.warnings.push_back(grid.warning(
          cell, "this edge is listed again, so its weights add up; list an undirected edge only once"));
    }
  }
  std::erase_if(graph.edges, [](const Edge& edge) { return edge.u == edge.v; });
}

Graph read_edge_list(const CellGrid& grid, const GraphOptions& options) {
  if (options.first_vertex && *options.first_vertex != 0 && *options.first_vertex != 1)
    throw Error(ErrorKind::invalid_input,
                fmt::format("the first vertex is 0 or 1, not {}", *options.first_vertex));
  const EdgeRows rows = find_edge_rows(grid);
  Graph graph{.warnings = rows.warnings};
  if (rows.is_numbered) {
    read_numbered_vertices(grid, rows, options, graph);
    if (!rows.stated_vertices && !options.first_vertex) warn_of_unused_vertices(grid, rows, graph);
  } else {
    number_named_vertices(grid, rows, graph);
  }
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    if (!rows.edges[i].weight.empty()) graph.edges[i].weight = grid.number(rows.edges[i].weight);
  }
  review_edges(grid, rows, graph);
  return graph;
}

}  // namespace

Graph parse_graph(std::string_view text, std::string_view source_name, const GraphOptions& options) {
  return read_edge_list({std::string(text), source_name}, options);
}

Graph read_graph(const std::filesystem::path& path, const GraphOptions& options) {
  return read_edge_list({detail::read_file(path), path.string()}, options);
}

}  // namespace ketwarp
