// Which rows of a CSV file are its titles, its header and its data.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/data_table.hpp>

#include "circuits/formats/tables/cell_grid.hpp"

namespace ketwarp::detail {

struct TableContent {
  [[nodiscard]] static DataTable read(std::string text, std::string_view name);
  [[nodiscard]] static const TableContent& of(const DataTable& table) { return *table.content_; }

  // Where a message about a whole column points: at its name, or else at its first cell.
  [[nodiscard]] TextCell top_of(std::size_t column) const;

  CellGrid grid;
  std::vector<std::size_t> data_rows = {};  // Of the grid.
  std::vector<TextCell> header_cells = {};
  std::vector<std::string> header = {};
  std::multimap<std::string, std::size_t, std::less<>> columns_called = {};
  std::vector<bool> is_numeric = {};  // For each column.
  std::vector<std::string> warnings = {};
};

}  // namespace ketwarp::detail
