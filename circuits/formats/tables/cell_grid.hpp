// The rows of cells in a CSV file or an edge list, without blank lines, comments and empty columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "circuits/formats/tables/cell_splitter.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {

using CellRow = std::span<const TextCell>;

// How far down the first row of data is looked for.
constexpr std::size_t kMostHeadingRows = 20;

[[nodiscard]] bool holds_number(const TextCell& cell);
// Also `3.0`, as NumPy writes a vertex in an array that has weights.
[[nodiscard]] std::optional<std::uint64_t> whole_number(const TextCell& cell);
// Whether a header's cell, such as `id` or none, stands above the numbers of the rows.
[[nodiscard]] bool names_an_index(std::string_view name);
[[nodiscard]] bool names_a_total(std::string_view label);
// The cell in `column`, or an empty one at the end of the row.
[[nodiscard]] TextCell cell_at(CellRow row, std::size_t column);

class CellGrid {
 public:
  // Of the first source.
  explicit CellGrid(SourceSet sources);

  [[nodiscard]] std::size_t rows() const { return row_starts_.size() - 1; }
  // Never empty.
  [[nodiscard]] CellRow row(std::size_t index) const {
    return CellRow(cells_).subspan(row_starts_[index], row_starts_[index + 1] - row_starts_[index]);
  }
  // The comment just above the first row, where NumPy puts a header.
  [[nodiscard]] std::vector<TextCell> cells_of_top_comment() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] char separator() const { return separator_; }
  // What to add to a message about surplus cells.
  [[nodiscard]] std::string_view separator_advice() const;

  // Fails unless the cell is a finite number, whose decimal mark is beyond doubt.
  [[nodiscard]] double number(const TextCell& cell) const;
  [[nodiscard]] std::string warning(const TextCell& cell, std::string_view message) const;
  [[noreturn]] void fail(const TextCell& cell, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const;
  [[noreturn]] void fail_at_end(std::string_view expected) const;

 private:
  [[nodiscard]] Position position(const TextCell& cell) const;
  [[nodiscard]] std::vector<TextCell> cells_of_comment(std::string_view line) const;
  // Returns the comments. Those in `marked_rows` are rows.
  std::vector<std::string_view> split_lines(std::span<const std::string_view> marked_rows);
  [[nodiscard]] std::vector<std::string_view> find_marked_rows(std::span<const std::string_view> comments);
  void drop_empty_columns();

  SourceSet sources_;
  char separator_ = ',';
  std::vector<TextCell> cells_;
  std::vector<std::size_t> row_starts_ = {0};
  std::string_view top_comment_;
  std::vector<std::string> warnings_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace ketwarp::detail
