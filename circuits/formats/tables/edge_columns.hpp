// Which columns of an edge list hold the vertices and the weight, by their names.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "circuits/formats/tables/cell_grid.hpp"

namespace ketwarp::detail {

struct EdgeColumns {
  std::size_t u = 0;
  std::size_t v = 1;
  std::optional<std::size_t> weight = 2;
  std::size_t count = 3;
  std::vector<std::size_t> unknown = {};  // Neither of these, nor an index.
};

// By its letters alone, so that "Node 1" is "node".
[[nodiscard]] bool is_called(const TextCell& cell, std::initializer_list<std::string_view> names);

// Nothing unless the names tell where the vertices are.
[[nodiscard]] std::optional<EdgeColumns> columns_named_by(CellRow header, char separator);

}  // namespace ketwarp::detail
