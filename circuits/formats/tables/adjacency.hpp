// Graphs with a row for each vertex, not for each edge.
#pragma once

#include <optional>

#include "circuits/formats/tables/edge_rows.hpp"

namespace ketwarp::detail {

// Each gives nothing if the rows are of another form, and fails if they may as well be edges.
[[nodiscard]] std::optional<EdgeRows> read_adjacency_matrix(const CellGrid& grid);
[[nodiscard]] std::optional<EdgeRows> read_adjacency_list(const CellGrid& grid);

// Its rows are numbered by their place, so they could pass for edges.
void refuse_metis(const CellGrid& grid);

}  // namespace ketwarp::detail
