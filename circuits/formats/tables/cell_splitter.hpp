// Cuts the lines of a CSV file or an edge list into cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

struct TextCell {
  std::string_view raw;  // Part of the source, without spaces or quotes around it.
  bool quoted = false;

  [[nodiscard]] bool empty() const { return raw.empty(); }
  // With doubled quotes undone.
  [[nodiscard]] std::string text() const;
};

// ',', ';', '\t', or ' ' for any run of blanks: what most lines use.
[[nodiscard]] char guess_separator(std::string_view text);
// Whether a line, without its leading blanks, starts with '#', '%', '//' or Markdown's fence.
[[nodiscard]] bool is_comment_line(std::string_view line);

// Appends the cells of the row at `offset` of the first source, less empty ones at its end, and returns where
// the next row starts.
std::size_t split_row(const SourceSet& sources, std::size_t offset, char separator,
                      std::vector<TextCell>& cells);

}  // namespace ketwarp::detail
