#include "cli/table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace ketwarp::cli {

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

Table::Table(std::vector<std::string> headings, std::vector<std::size_t> numeric_columns)
    : numeric_columns_(std::move(numeric_columns)) {
  add(std::move(headings));
}

std::string Table::render(std::size_t indent) const {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    text.append(indent, ' ');
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t padding = widths[column] - width_of(row[column]);
      const std::size_t before = std::ranges::count(numeric_columns_, column) > 0 ? padding : 0;
      text.append(before, ' ').append(row[column]).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string bar(double fraction) {
  constexpr double kLongest = 32;
  return std::string(fraction > 0 ? static_cast<std::size_t>(std::round(fraction * kLongest)) : 0, '#');
}

std::string format_value(double value) {
  if (std::abs(value) >= 1e6) return fmt::format("{:.12e}", value);
  return fmt::format("{:.12f}", std::abs(value) < 5e-13 ? 0.0 : value);
}

std::string format_seconds(double seconds) {
  if (seconds < 1e-4) return "under 0.1 ms";
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  return seconds < 100 ? fmt::format("{:.3g} s", seconds) : fmt::format("{:.0f} s", seconds);
}

}  // namespace ketwarp::cli
