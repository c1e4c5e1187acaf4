// The lines above an edge list that count its vertices and edges.
#pragma once

#include <cstddef>

#include "circuits/formats/tables/edge_rows.hpp"

namespace ketwarp::detail {

// Notes in `found` what the rows from `first` on announce, and returns the first row of edges.
[[nodiscard]] std::size_t read_counts(const CellGrid& grid, std::size_t first, EdgeRows& found);

// Fails unless `stated` counts the rows of edges, or the directions in place of the edges or the reverse.
void check_edge_count(const CellGrid& grid, const TextCell& stated, const EdgeRows& found);

}  // namespace ketwarp::detail
