#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/graph.hpp>

#include "circuits/formats/tables/edge_rows.hpp"
#include "circuits/formats/tables/graph_formats.hpp"
#include "circuits/formats/tables/vertex_numbering.hpp"

namespace ketwarp {
namespace {

using detail::CellGrid;
using detail::EdgeRows;

bool lists_each_edge_both_ways(const std::vector<Edge>& edges) {
  std::map<std::pair<int, int>, double> weights;
  for (const Edge& edge : edges) {
    if (edge.u != edge.v && !weights.emplace(std::pair(edge.u, edge.v), edge.weight).second) return false;
  }
  return std::ranges::all_of(weights, [&](const auto& entry) {
    const auto back = weights.find({entry.first.second, entry.first.first});
    return back != weights.end() && back->second == entry.second;
  });
}

// Drops loops, and second mentions of one edge. Each kind of oddity is reported once.
void review_edges(const CellGrid& grid, const EdgeRows& rows, Graph& graph) {
  const bool is_doubled = lists_each_edge_both_ways(graph.edges);
  std::set<std::string_view> said;
  const auto warn_once = [&](std::size_t row, std::string_view message) {
    if (said.insert(message).second) graph.warnings.push_back(grid.warning(rows.edges[row].u, message));
  };
  std::map<std::pair<int, int>, double> first_weights;
  std::vector<Edge> kept;
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    const Edge& edge = graph.edges[i];
    if (edge.u == edge.v) {
      warn_once(i, "edges from a vertex to itself are left out");
      continue;
    }
    const auto [first, is_new] = first_weights.emplace(std::minmax(edge.u, edge.v), edge.weight);
    if (!is_new && rows.repeats_are_one_edge && first->second == edge.weight) continue;
    if (!is_new && is_doubled) {
      warn_once(i, "every edge is listed from both ends, and is counted once");
      continue;
    }
    if (!is_new)
      warn_once(i, "this edge is listed again, so its weights add up; list an undirected edge only once");
    kept.push_back(edge);
  }
  graph.edges = std::move(kept);
}

Graph graph_of(const detail::MatrixEdges& matrix) {
  Graph graph{.vertices = matrix.vertices, .edges = matrix.edges};
  bool counts_from_zero = true;
  for (const detail::TextCell& name : matrix.names) {
    counts_from_zero &= detail::whole_number(name) == graph.names.size();
    graph.names.push_back(name.text());
  }
  if (counts_from_zero) graph.names.clear();
  return graph;
}

Graph read_any_form(std::string text, std::string_view name, const GraphOptions& options) {
  if (options.first_vertex && *options.first_vertex != 0 && *options.first_vertex != 1)
    throw Error(ErrorKind::invalid_input,
                fmt::format("the first vertex is 0 or 1, not {}", *options.first_vertex));
  detail::SourceSet sources;
  sources.add(name, std::move(text));
  refuse_other_graph_formats(sources);
  const CellGrid grid(std::move(sources));
  const EdgeRows rows = find_edge_rows(grid);
  Graph graph = rows.matrix ? graph_of(*rows.matrix) : number_vertices(grid, rows, options.first_vertex);
  graph.warnings.insert(graph.warnings.begin(), rows.warnings.begin(), rows.warnings.end());
  graph.warnings.insert(graph.warnings.begin(), grid.warnings().begin(), grid.warnings().end());
  if (rows.matrix) {
    if (graph.names.empty() && options.first_vertex == 1) {
      for (int i = 0; i < graph.vertices; ++i) graph.names.push_back(std::to_string(i + 1));
    }
    return graph;
  }
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    if (!rows.edges[i].weight.empty()) graph.edges[i].weight = grid.number(rows.edges[i].weight);
  }
  review_edges(grid, rows, graph);
  return graph;
}

}  // namespace

Graph parse_graph(std::string_view text, std::string_view source_name, const GraphOptions& options) {
  return read_any_form(std::string(text), source_name, options);
}

Graph read_graph(const std::filesystem::path& path, const GraphOptions& options) {
  return read_any_form(detail::read_file(path), path.string(), options);
}

}  // namespace ketwarp
