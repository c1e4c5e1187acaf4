// From what a file calls its vertices to the numbers 0, 1, 2...
#pragma once

#include <optional>

#include <ketwarp/graph.hpp>

#include "circuits/formats/tables/edge_rows.hpp"

namespace ketwarp::detail {

// A graph with an edge of weight 1 for each of the rows, in their order.
[[nodiscard]] Graph number_vertices(const CellGrid& grid, const EdgeRows& rows,
                                    std::optional<int> first_vertex);

}  // namespace ketwarp::detail
