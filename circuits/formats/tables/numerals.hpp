// Numbers as spreadsheets write them, with a decimal point or a decimal comma.
#pragma once

#include <optional>
#include <string_view>

namespace ketwarp::detail {

struct Numeral {
  double value = 0;       // Not finite for `nan`, `inf` and what is out of range.
  char mark = 0;          // The decimal mark: '.', ',' or none.
  bool doubtful = false;  // As in 1,234, where the mark may also set off thousands.
};

// Nothing unless all of `text` is a number.
[[nodiscard]] std::optional<Numeral> read_numeral(std::string_view text);

}  // namespace ketwarp::detail
