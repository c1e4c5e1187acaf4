// Finds the edges among the titles, headers and counts of an edge list.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/graph.hpp>

#include "circuits/formats/tables/cell_grid.hpp"

namespace ketwarp::detail {

struct EdgeRow {
  TextCell u;
  TextCell v;
  TextCell weight;  // May be empty.
};

// An adjacency matrix numbers its vertices by their places.
struct MatrixEdges {
  int vertices = 0;
  std::vector<TextCell> names = {};  // One for each, or none.
  std::vector<Edge> edges = {};
};

struct EdgeRows {
  std::vector<EdgeRow> edges = {};
  std::optional<MatrixEdges> matrix = {};      // In place of `edges`.
  std::vector<TextCell> listed_vertices = {};  // They may have no edge.
  std::optional<std::uint64_t> stated_vertices = {};
  bool repeats_are_one_edge = false;  // The format has no parallel edges.
  std::vector<std::string> warnings = {};
};

[[nodiscard]] EdgeRows find_edge_rows(const CellGrid& grid);

}  // namespace ketwarp::detail
