// Finds the edges among the titles, headers and counts of an edge list.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "circuits/tables/cell_grid.hpp"

namespace ketwarp::detail {

struct EdgeRow {
  TextCell u;
  TextCell v;
  TextCell weight;  // May be empty.
};

struct EdgeRows {
  std::vector<EdgeRow> edges;
  bool is_numbered = false;
  std::optional<std::uint64_t> stated_vertices;
  std::vector<std::string> warnings;
};

[[nodiscard]] EdgeRows find_edge_rows(const CellGrid& grid);

// Also `3.0`, as NumPy writes a vertex in an array that has weights.
[[nodiscard]] std::optional<std::uint64_t> whole_number(const TextCell& cell);

}  // namespace ketwarp::detail
