#include "circuits/formats/tables/table_content.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

bool has_number(CellRow row) { return std::ranges::any_of(row, holds_number); }

// Mistyped numbers, such as 0.5.1 or 30°, are to be reported, and not skipped as headings.
bool starts_like_number(const TextCell& cell) {
  const std::size_t first = cell.raw.find_first_not_of("+-.");
  return first != std::string_view::npos && (is_digit(cell.raw[first]) || cell.raw[first] == '#');
}

// A unit or the mark of a missing value, which must not displace the header above it.
bool is_no_name(const TextCell& cell) {
  constexpr std::array<std::string_view, 11> kWords = {"",     "-",   "?",   "na",      "n/a",    "null",
                                                       "none", "rad", "deg", "radians", "degrees"};
  return starts_like_number(cell) || cell.raw.starts_with('(') || cell.raw.starts_with('[') ||
         std::ranges::count(kWords, lower_case(cell.raw)) > 0;
}

bool is_text(CellRow row) { return !has_number(row) && !std::ranges::all_of(row, starts_like_number); }

// As pandas heads the columns of an array: 0, 1, 2...
bool counts_from_zero(CellRow row) {
  for (std::size_t c = 0; c < row.size(); ++c) {
    if (row[c].raw != std::to_string(c)) return false;
  }
  return true;
}

bool may_follow_title(CellRow row) {
  if (std::ranges::all_of(row, is_no_name)) return false;
  std::set<std::string_view> names;
  return std::ranges::all_of(
      row, [&](const TextCell& cell) { return cell.empty() || names.insert(cell.raw).second; });
}

class TableLayout {
 public:
  explicit TableLayout(TableContent& table) : table_(table), grid_(table.grid) {}

  void find() {
    measure_rows_with_numbers();
    const std::size_t first = find_header();
    for (const TextCell& cell : table_.header_cells) {
      table_.columns_called.emplace(cell.text(), table_.header.size());
      table_.header.push_back(cell.text());
    }
    const std::size_t columns = table_.header.empty() ? usual_width_ : table_.header.size();
    table_.is_numeric.resize(columns);
    for (std::size_t r = first; r < grid_.rows(); ++r) {
      const CellRow row = grid_.row(r);
      // Files that were joined repeat their header.
      if (is_text(row) && std::ranges::equal(row, table_.header_cells, {}, &TextCell::raw, &TextCell::raw))
        continue;
      if (row.size() > columns) {
        grid_.fail(row[columns], fmt::format("this row has {} cells, but the table has {}{}", row.size(),
                                             counted(columns, "column"), grid_.separator_advice()));
      }
      table_.data_rows.push_back(r);
    }
    if (table_.data_rows.empty()) grid_.fail_at_end("a row of numbers");
    if (const TextCell& label = grid_.row(table_.data_rows.back())[0]; names_a_total(label.raw))
      grid_.fail(label, "this looks like a row of totals; delete it, or give it another label");
  }

 private:
  void measure_rows_with_numbers() {
    std::map<std::size_t, std::size_t> rows_of_width;
    std::vector<std::size_t> numbers;
    std::size_t rows = 0;
    for (std::size_t r = 0; r < grid_.rows(); ++r) {
      const CellRow row = grid_.row(r);
      if (!has_number(row)) continue;
      ++rows;
      if (++rows_of_width[row.size()] >= rows_of_width[usual_width_]) usual_width_ = row.size();
      numbers.resize(std::max(numbers.size(), row.size()));
      for (std::size_t c = 0; c < row.size(); ++c) numbers[c] += holds_number(row[c]) ? 1 : 0;
    }
    if (rows == 0) grid_.fail_at_end("a row of numbers");
    for (const std::size_t count : numbers) table_.is_numeric.push_back(2 * count >= rows);
  }

  [[nodiscard]] bool is_full_of_numbers(CellRow row) const {
    for (std::size_t c = 0; c < usual_width_; ++c) {
      if (table_.is_numeric[c] && !holds_number(cell_at(row, c))) return false;
    }
    return has_number(row);
  }

  // Returns the first row of data.
  std::size_t find_header() {
    const CellRow top = grid_.row(0);
    if (top.size() > 1 && top[0].empty() && counts_from_zero(top.subspan(1))) return take_header(0);
    std::optional<std::size_t> header;
    const std::size_t searched = std::min(grid_.rows(), kMostHeadingRows);
    for (std::size_t r = 0; r < searched && !is_full_of_numbers(grid_.row(r)); ++r) {
      const CellRow row = grid_.row(r);
      if (row.size() >= usual_width_ && is_text(row) && (!header || may_follow_title(row))) header = r;
    }
    if (header) return take_header(*header);

    std::size_t titles = 0;
    while (titles < searched && is_text(grid_.row(titles))) ++titles;
    if (titles > 0 && lacks_corner(titles - 1)) {
      const std::size_t first = take_header(titles - 1);
      table_.header_cells.insert(table_.header_cells.begin(),
                                 {.raw = table_.header_cells[0].raw.substr(0, 0)});
      return first;
    }
    if (titles > 0) refuse_short_header(grid_.row(titles - 1));
    warn_of_titles(titles);
    const std::vector<TextCell> comment = grid_.cells_of_top_comment();
    if (comment.size() == usual_width_ && is_text(comment)) table_.header_cells = comment;
    if (table_.header_cells.empty() && top.size() > 1 && counts_from_zero(top) && grid_.rows() > 1 &&
        std::ranges::all_of(grid_.row(1), [](const TextCell& cell) { return cell.raw.size() > 2; })) {
      table_.warnings.push_back(grid_.warning(
          top[0], "this row is taken for data; if it only numbers the columns, as pandas does, delete it"));
    }
    return titles;
  }

  // R and pandas print no name above the labels of the rows.
  [[nodiscard]] bool lacks_corner(std::size_t header) const {
    if (grid_.row(header).size() + 1 != usual_width_ || header + 1 == grid_.rows()) return false;
    const CellRow below = grid_.row(header + 1);
    return !table_.is_numeric[0] || (below[0].quoted && !below.back().quoted);
  }

  // Under such a header, decimal commas would pass for separators. A title is told from it by its spaces.
  void refuse_short_header(CellRow row) const {
    if (grid_.separator() != ',') return;
    if (std::ranges::any_of(
            row, [](const TextCell& cell) { return cell.raw.find(' ') != std::string_view::npos; }))
      return;
    grid_.fail(row[0],
               fmt::format("this header names {}, but the rows below have {} cells; if it is a title, "
                           "start it with '#'{}",
                           counted(row.size(), "column"), usual_width_, grid_.separator_advice()));
  }

  std::size_t take_header(std::size_t index) {
    warn_of_titles(index);
    table_.header_cells.assign(grid_.row(index).begin(), grid_.row(index).end());
    return index + 1;
  }

  void warn_of_titles(std::size_t count) {
    if (count == 0) return;
    table_.warnings.push_back(grid_.warning(grid_.row(0)[0], counted(count, "row") + " skipped as a title"));
  }

  TableContent& table_;
  const CellGrid& grid_;
  std::size_t usual_width_ = 0;
};

}  // namespace

DataTable TableContent::read(std::string text, std::string_view name) {
  SourceSet sources;
  sources.add(name, std::move(text));
  auto content = std::make_shared<TableContent>(TableContent{.grid = CellGrid(std::move(sources))});
  content->warnings = content->grid.warnings();
  TableLayout(*content).find();
  DataTable table;
  table.content_ = std::move(content);
  return table;
}

TextCell TableContent::top_of(std::size_t column) const {
  return cell_at(header_cells.empty() ? grid.row(data_rows[0]) : header_cells, column);
}

}  // namespace ketwarp::detail
