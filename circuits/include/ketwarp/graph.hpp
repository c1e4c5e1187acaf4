#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp {

struct Edge {
  int u = 0;
  int v = 0;
  double weight = 1;

  bool operator==(const Edge&) const = default;
};

/// An undirected graph on the vertices 0 to `vertices` - 1. The weights of a repeated edge add up.
struct Graph {
  int vertices = 0;
  std::vector<Edge> edges = {};
  /// What the file calls each vertex; empty if it numbers them from 0.
  std::vector<std::string> names = {};
  /// What the reader assumed or left out, each as `FILE:LINE:COLUMN: warning: message`.
  std::vector<std::string> warnings = {};
};

struct GraphOptions {
  /// The number of the first vertex, 0 or 1. Without it, a file that has a vertex 1 and no vertex 0 counts
  /// from 1, with a warning, and numbers with many gaps are taken as names.
  std::optional<int> first_vertex = {};
};

/// Reads an edge list: `u v` or `u v weight` a line, or CSV, DIMACS, Gset or NetworkX's form of that; also an
/// adjacency matrix or list. Named vertices are numbered in alphabetical order, with v2 before v10, or as a
/// matrix has them. `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] Graph parse_graph(std::string_view text, std::string_view source_name = "<graph>",
                                const GraphOptions& options = {});
[[nodiscard]] Graph read_graph(const std::filesystem::path& path, const GraphOptions& options = {});

}  // namespace ketwarp
