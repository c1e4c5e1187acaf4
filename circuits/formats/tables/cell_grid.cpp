#include "circuits/formats/tables/cell_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/numerals.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

// Excel's `sep=;`, which may have been saved again with quotes or further separators.
std::optional<char> stated_separator(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  if (text.size() < 5 || lower_case(text.substr(0, 4)) != "sep=") return {};
  if (std::string_view(",;\t |:").find(text[4]) == std::string_view::npos) return {};
  return text[4];
}

}  // namespace

bool holds_number(const TextCell& cell) { return read_numeral(cell.raw).has_value(); }

std::optional<std::uint64_t> whole_number(const TextCell& cell) {
  const std::optional<Numeral> numeral = read_numeral(cell.raw);
  if (!numeral || numeral->mark == ',' || !(numeral->value >= 0 && numeral->value < 1e15)) return {};
  if (numeral->value != std::floor(numeral->value)) return {};
  return static_cast<std::uint64_t>(numeral->value);
}

bool names_an_index(std::string_view name) {
  constexpr std::array<std::string_view, 11> kNames = {"",    "#",  "id",  "idx", "index",     "no",
                                                       "no.", "nr", "nr.", "row", "unnamed: 0"};
  return std::ranges::count(kNames, lower_case(name)) > 0;
}

bool names_a_total(std::string_view label) {
  constexpr std::array<std::string_view, 4> kNames = {"total", "totals", "grand total", "sum"};
  return std::ranges::count(kNames, lower_case(label.substr(0, label.find(':')))) > 0;
}

TextCell cell_at(CellRow row, std::size_t column) {
  return column < row.size() ? row[column] : TextCell{.raw = row.back().raw.substr(row.back().raw.size())};
}

CellGrid::CellGrid(SourceSet sources) : sources_(std::move(sources)) {
  const std::optional<char> stated = stated_separator(trimmed(sources_.text(0)));
  separator_ = stated ? *stated : guess_separator(sources_.text(0));
  const std::vector<std::string_view> marked_rows = find_marked_rows(split_lines({}));
  if (!marked_rows.empty()) split_lines(marked_rows);
  drop_empty_columns();
  for (const TextCell& cell : cells_) {
    const std::optional<Numeral> numeral = read_numeral(cell.raw);
    if (!numeral || numeral->doubtful) continue;
    has_decimal_point_ |= numeral->mark == '.';
    has_decimal_comma_ |= numeral->mark == ',';
  }
}

std::vector<std::string_view> CellGrid::split_lines(std::span<const std::string_view> marked_rows) {
  const std::string_view all = sources_.text(0);
  const char* const statement = stated_separator(trimmed(all)) ? trimmed(all).data() : nullptr;
  cells_.clear();
  row_starts_ = {0};
  top_comment_ = {};
  std::vector<std::string_view> comments;
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t end = std::min(all.find('\n', at), all.size());
    const std::string_view line = trimmed(all.substr(at, end - at));
    if (!marked_rows.empty() && marked_rows[0].data() == line.data()) {
      std::ranges::copy(cells_of_comment(line), std::back_inserter(cells_));
      marked_rows = marked_rows.subspan(1);
      at = end + 1;
    } else if (line.empty() || is_comment_line(line) || line.data() == statement) {
      if (cells_.empty() && line.starts_with('#')) top_comment_ = line.substr(1);
      if (is_comment_line(line)) comments.push_back(line);
      at = end + 1;
    } else {
      // So pandas and Python's csv write a missing value in a table of one column.
      if (line == R"("")" && rows() > 0 && row(rows() - 1).size() == 1 && warnings_.empty())
        warnings_.push_back(warning({.raw = line}, "a value is missing here, so the row is left out"));
      at = split_row(sources_, at, separator_, cells_);
    }
    if (cells_.size() > row_starts_.back()) row_starts_.push_back(cells_.size());
  }
  return comments;
}

// With its mark as part of the first cell. None if a space follows the mark, as it does in prose.
std::vector<TextCell> CellGrid::cells_of_comment(std::string_view line) const {
  std::vector<TextCell> cells;
  if (line.size() < 2 || is_space(line[1]) || line[1] == '"') return cells;
  // Prose need not close its quotes.
  const auto quotes = std::ranges::count(line, '"');
  if (quotes > 0 && (quotes % 2 != 0 || separator_ == ' ' || !is_digit(line[1]))) return cells;
  split_row(sources_, position({.raw = line}).offset + 1, separator_, cells);
  if (!cells.empty()) cells[0].raw = {line.begin(), cells[0].raw.end()};
  return cells;
}

// Among rows that start with labels, `#1` is one more. Other comments that would fit are reported.
std::vector<std::string_view> CellGrid::find_marked_rows(std::span<const std::string_view> comments) {
  const CellRow sample = rows() == 0 ? CellRow() : row(rows() - 1);
  const bool starts_with_label = sample.empty() || !holds_number(sample[0]);
  std::vector<std::string_view> marked_rows;
  bool has_doubted_comment = false;
  for (const std::string_view line : comments) {
    const std::vector<TextCell> cells = cells_of_comment(line);
    if (cells.size() < 2 || (!sample.empty() && cells.size() != sample.size())) continue;
    bool fits = true;
    for (std::size_t c = 1; c < sample.size(); ++c)
      fits &= !holds_number(sample[c]) || holds_number(cells[c]);
    const bool is_numbered =
        line[0] == '#' && cells[0].raw.size() > 1 && std::ranges::all_of(cells[0].raw.substr(1), is_digit);
    if (!fits) continue;
    if (is_numbered && starts_with_label) {
      marked_rows.push_back(line);
      // Between spaces, it may still be prose.
      if (separator_ == ' ' && marked_rows.size() == 1)
        warnings_.push_back(
            warning(cells[0], "this line is taken for data; a comment needs a space after '#'"));
      continue;
    }
    const bool is_header = line.substr(1) == top_comment_ && std::ranges::none_of(cells, holds_number);
    const bool may_be_data = starts_with_label ? !is_header : is_numbered && separator_ != ' ';
    if (may_be_data && !std::exchange(has_doubted_comment, true)) {
      warnings_.push_back(warning(cells[0],
                                  "this line is taken for a comment; put its first cell in quotes if it is "
                                  "data, or a space after the mark if not"));
    }
  }
  return marked_rows;
}

void CellGrid::drop_empty_columns() {
  std::vector<bool> is_used;
  for (std::size_t r = 0; r < rows(); ++r) {
    is_used.resize(std::max(is_used.size(), row(r).size()));
    for (std::size_t c = 0; c < row(r).size(); ++c) is_used[c] = is_used[c] || !row(r)[c].empty();
  }
  std::size_t kept = 0;
  for (std::size_t r = 0, from = 0; r < rows(); ++r) {
    for (std::size_t c = 0; from < row_starts_[r + 1]; ++c, ++from) {
      if (is_used[c]) cells_[kept++] = cells_[from];
    }
    row_starts_[r + 1] = kept;
  }
  cells_.resize(kept);
}

std::vector<TextCell> CellGrid::cells_of_top_comment() const {
  std::vector<TextCell> cells;
  // A comment need not close its quotes.
  if (!top_comment_.empty() && top_comment_.find('"') == std::string_view::npos)
    split_row(sources_, position({.raw = top_comment_}).offset, separator_, cells);
  return cells;
}

std::string_view CellGrid::separator_advice() const {
  if (separator_ == ' ') return "; put quotes around a name that has a space";
  if (separator_ != ',') return "";
  return "; if 1,5 means 1.5, separate the cells with semicolons and start the file with the line sep=;";
}

double CellGrid::number(const TextCell& cell) const {
  if (cell.empty()) fail(cell, "a number is missing here");
  const std::optional<Numeral> numeral = read_numeral(cell.raw);
  if (!numeral) fail(cell, fmt::format("{} is not a number", in_quotes(cell.raw)));
  if (!std::isfinite(numeral->value))
    fail(cell, fmt::format("{} is not a finite number, or is out of range", in_quotes(cell.raw)));
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  const bool is_decimal_mark = numeral->mark == '.'
                                   ? has_decimal_point_ || !has_decimal_comma_
                                   : !has_decimal_point_ && (has_decimal_comma_ || separator_ == ';');
  if (numeral->doubtful && !is_decimal_mark) {
    const std::string_view whole = cell.raw.substr(0, cell.raw.size() - 4);
    const std::string_view rest = cell.raw.substr(cell.raw.size() - 3);
    fail(cell,
         fmt::format("{0} is ambiguous: its mark may set off decimals or thousands; write {1}.{2}0 or {1}{2}",
                     in_quotes(cell.raw), whole, rest));
  }
  return numeral->value;
}

Position CellGrid::position(const TextCell& cell) const {
  return {.source = 0, .offset = static_cast<std::uint32_t>(cell.raw.data() - sources_.text(0).data())};
}

std::string CellGrid::warning(const TextCell& cell, std::string_view message) const {
  return fmt::format("{}: warning: {}", sources_.locate(position(cell)), message);
}

void CellGrid::fail(const TextCell& cell, std::string_view message, ErrorKind kind) const {
  sources_.fail(position(cell), message, kind);
}

void CellGrid::fail_at_end(std::string_view expected) const {
  const std::string_view all = sources_.text(0);
  fail({.raw = all.substr(all.size())}, fmt::format("unexpected end of file: expected {}", expected));
}

}  // namespace ketwarp::detail
