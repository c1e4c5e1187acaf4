#include "circuits/tables/cell_grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "circuits/tables/numerals.hpp"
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

TextCell cell_at(CellRow row, std::size_t column) {
  return column < row.size() ? row[column] : TextCell{.raw = row.back().raw.substr(row.back().raw.size())};
}

CellGrid::CellGrid(std::string text, std::string_view name) {
  const std::string_view all = sources_.text(sources_.add(name, std::move(text)));
  const std::string_view content = trimmed(all);
  const std::optional<char> stated = stated_separator(content);
  separator_ = stated ? *stated : guess_separator(all);
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t end = std::min(all.find('\n', at), all.size());
    const std::string_view line = trimmed(all.substr(at, end - at));
    if (line.empty() || is_comment_line(line) || (stated && line.data() == content.data())) {
      if (cells_.empty() && line.starts_with('#')) top_comment_ = line.substr(1);
      at = end + 1;
      continue;
    }
    at = split_row(sources_, at, separator_, cells_);
    if (cells_.size() > row_starts_.back()) row_starts_.push_back(cells_.size());
  }
  drop_empty_columns();
  for (const TextCell& cell : cells_) {
    const std::optional<Numeral> numeral = read_numeral(cell.raw);
    if (!numeral || numeral->doubtful) continue;
    has_decimal_point_ |= numeral->mark == '.';
    has_decimal_comma_ |= numeral->mark == ',';
  }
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

void CellGrid::fail(const TextCell& cell, std::string_view message) const {
  sources_.fail(position(cell), message);
}

void CellGrid::fail_at_end(std::string_view expected) const {
  const std::string_view all = sources_.text(0);
  fail({.raw = all.substr(all.size())}, fmt::format("unexpected end of file: expected {}", expected));
}

}  // namespace ketwarp::detail
