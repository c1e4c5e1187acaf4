#include <iterator>

#include <fmt/core.h>

#include <ketwarp/data_table.hpp>

#include "circuits/formats/tables/table_content.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp {
namespace {

void check_index(std::size_t index, std::size_t count, std::string_view noun) {
  if (index < count) return;
  throw Error(ErrorKind::invalid_input, fmt::format("{} {} is out of range: the table has {}", noun, index,
                                                    detail::counted(count, noun)));
}

}  // namespace

std::size_t DataTable::rows() const { return content_->data_rows.size(); }

std::size_t DataTable::columns() const { return content_->is_numeric.size(); }

const std::vector<std::string>& DataTable::header() const { return content_->header; }

const std::vector<std::string>& DataTable::warnings() const { return content_->warnings; }

std::size_t DataTable::column(std::string_view name) const {
  const auto [found, end] = content_->columns_called.equal_range(name);
  if (found == end) {
    content_->grid.fail(content_->top_of(0), fmt::format("no column is called {}; the names are: {}",
                                                         detail::in_quotes(name), detail::listed(header())));
  }
  if (const auto again = std::next(found); again != end) {
    content_->grid.fail(content_->top_of(again->second),
                        fmt::format("two columns are called {}", detail::in_quotes(name)));
  }
  return found->second;
}

bool DataTable::is_numeric(std::size_t column) const {
  check_index(column, columns(), "column");
  return content_->is_numeric[column];
}

std::string DataTable::text(std::size_t row, std::size_t column) const {
  check_index(row, rows(), "row");
  check_index(column, columns(), "column");
  return cell_at(content_->grid.row(content_->data_rows[row]), column).text();
}

std::vector<double> DataTable::numbers(std::span<const std::size_t> columns) const {
  for (const std::size_t column : columns) check_index(column, this->columns(), "column");
  const detail::CellGrid& grid = content_->grid;
  std::vector<double> values;
  for (const std::size_t row : content_->data_rows) {
    for (const std::size_t column : columns) values.push_back(grid.number(cell_at(grid.row(row), column)));
  }
  return values;
}

DataTable parse_table(std::string_view text, std::string_view source_name) {
  return detail::TableContent::read(std::string(text), source_name);
}

DataTable read_table(const std::filesystem::path& path) {
  return detail::TableContent::read(detail::read_file(path), path.string());
}

}  // namespace ketwarp
