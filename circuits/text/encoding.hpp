// From the bytes that editors and spreadsheets save to the one form of text that the readers know.
#pragma once

#include <string>
#include <string_view>

namespace ketwarp::detail {

// Valid UTF-8 without a byte-order mark, from UTF-8, UTF-16, UTF-32 or Windows-1252. A lone CR becomes LF, a
// Unicode minus '-', and other spaces ' '. One character stays one, so lines and columns are the editor's.
[[nodiscard]] std::string plain_text(std::string bytes);

// Why these bytes are not text and what to do about it, if they start as a well-known binary format does.
[[nodiscard]] std::string_view binary_format_advice(std::string_view bytes);

}  // namespace ketwarp::detail
