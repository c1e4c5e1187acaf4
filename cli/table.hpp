// Pieces of the output for people.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::cli {

// Counts characters, not bytes: parameter names may be Greek.
[[nodiscard]] std::size_t width_of(std::string_view text);

// Columns of text. Those listed as numeric are aligned right, the others left.
class Table {
 public:
  Table() = default;
  Table(std::vector<std::string> headings, std::vector<std::size_t> numeric_columns);

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string render(std::size_t indent = 0) const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> numeric_columns_;
};

// A bar of a chart; `fraction` 1 is the longest.
[[nodiscard]] std::string bar(double fraction);

// Twelve decimals, so that a column lines up and rounding noise reads as zero.
[[nodiscard]] std::string format_value(double value);
[[nodiscard]] std::string format_seconds(double seconds);

}  // namespace ketwarp::cli
