#include "cli/csv_writer.hpp"

#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/cell_splitter.hpp"
#include "circuits/formats/tables/numerals.hpp"

namespace ketwarp::cli {
namespace {

bool looks_like_formula(std::string_view text) {
  if (text.find_first_of("=+-@\t\r") != 0) return false;
  // A label such as -1 is harmless, and should stay a number.
  return text.find_first_not_of("+-0123456789.,eE") != std::string_view::npos || !detail::read_numeral(text);
}

}  // namespace

void CsvWriter::start_cell() {
  if (std::exchange(row_has_cells_, true)) pending_ += ',';
}

void CsvWriter::text(std::string_view text) {
  start_cell();
  // Also what other readers take for a separator or a comment.
  const bool is_quoted =
      text.find_first_of(",\"\r\n;\t") != std::string_view::npos || detail::is_comment_line(text);
  if (is_quoted) pending_ += '"';
  if (looks_like_formula(text)) pending_ += '\'';
  for (const char c : text) pending_.append(c == '"' ? 2 : 1, c);
  if (is_quoted) pending_ += '"';
}

void CsvWriter::numbers(std::span<const double> values) {
  for (const double value : values) {
    start_cell();
    fmt::format_to(std::back_inserter(pending_), "{}", value);
  }
}

void CsvWriter::end_row() {
  constexpr std::size_t kPiece = 1 << 16;
  pending_ += '\n';
  row_has_cells_ = false;
  if (pending_.size() >= kPiece) finish();
}

void CsvWriter::finish() { console_.print(std::exchange(pending_, {})); }

}  // namespace ketwarp::cli
