// From the bytes that editors and spreadsheets save to the one form of text that the readers know.
#pragma once

#include <string>
#include <string_view>

namespace ketwarp::detail {

struct DecodedText {
  std::string text;      // UTF-8, without a byte-order mark.
  bool is_whole = true;  // If not, `text` ends before the first bytes that are no character.
};

// From UTF-8, UTF-16 or UTF-32.
[[nodiscard]] DecodedText decode_text(std::string_view bytes);

// A lone CR becomes LF, a Unicode minus '-', and other spaces ' '. One character stays one, so lines and
// columns are the editor's.
[[nodiscard]] std::string plain_text(std::string utf8);

}  // namespace ketwarp::detail
