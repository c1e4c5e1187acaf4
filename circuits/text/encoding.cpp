#include "circuits/text/encoding.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;

struct CodeUnits {
  std::size_t bytes = 1;
  bool big_endian = false;
};

CodeUnits find_code_units(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return {.bytes = 4};
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return {.bytes = 4, .big_endian = true};
  if (bytes.starts_with("\xFF\xFE")) return {.bytes = 2};
  if (bytes.starts_with("\xFE\xFF")) return {.bytes = 2, .big_endian = true};
  // Without a mark: every format here is largely ASCII, whose high bytes are zero.
  const std::size_t pairs = std::min<std::size_t>(bytes.size() / 2, 512);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < 2 * pairs; ++i) zeros.at(i % 2) += bytes[i] == 0 ? 1 : 0;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (4 * more <= pairs || 8 * fewer > more) return {};
  return {.bytes = 2, .big_endian = zeros[0] > zeros[1]};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned trailing = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned i = trailing; i-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

std::string from_wide_units(std::string_view bytes, CodeUnits units) {
  const auto unit_at = [&](std::size_t at) {
    if (at + units.bytes > bytes.size()) return kReplacement;
    char32_t unit = 0;
    for (std::size_t i = 0; i < units.bytes; ++i)
      unit =
          (unit << 8U) | static_cast<unsigned char>(bytes[at + (units.big_endian ? i : units.bytes - 1 - i)]);
    return unit;
  };
  std::string text;
  text.reserve(bytes.size() / units.bytes);
  for (std::size_t at = 0; at < bytes.size(); at += units.bytes) {
    char32_t code = unit_at(at);
    if (code >> 10U == 0xD800 >> 10 && unit_at(at + units.bytes) >> 10U == 0xDC00 >> 10) {
      at += units.bytes;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(text, code > 0x10FFFF || code >> 11U == 0xD800 >> 11 ? kReplacement : code);
  }
  return text;
}

// It differs from Latin-1 only in these 32 codes.
char32_t from_windows_1252(char byte) {
  constexpr std::u32string_view kFrom0x80 = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kFrom0x80.size() == 32);
  const auto code = static_cast<unsigned char>(byte);
  return code < 0xA0 ? kFrom0x80[code - 0x80] : code;
}

// Without an early exit, so that it compiles to vector instructions.
bool is_all_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

bool starts_number(std::string_view text) { return !text.empty() && (is_digit(text[0]) || text[0] == '.'); }

std::string with_plain_characters(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (true) {
    const auto ascii = static_cast<std::size_t>(std::ranges::find_if_not(text, is_ascii) - text.begin());
    plain += text.substr(0, ascii);
    text.remove_prefix(ascii);
    if (text.empty()) return plain;
    const Character next = first_character(text);
    char32_t code = next.bytes == 0 ? from_windows_1252(text[0]) : next.code;
    text.remove_prefix(std::max<std::size_t>(next.bytes, 1));
    // Word processors turn the hyphen of a negative number into an en dash.
    const bool follows_word = !plain.empty() && (is_digit(plain.back()) || is_letter(plain.back()));
    if (code == U'−' || (code == U'–' && !follows_word && starts_number(text))) code = '-';
    // The full-width signs, point and digits of East Asian keyboards.
    if (code >= U'＋' && code <= U'９' && code != U'，' && code != U'／') code -= U'０' - '0';
    append_utf8(plain, is_unicode_space(code) ? ' ' : code);
  }
}

}  // namespace

std::string plain_text(std::string bytes) {
  const CodeUnits units = find_code_units(bytes);
  std::string text = units.bytes == 1 ? std::move(bytes) : from_wide_units(bytes, units);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.ends_with('\x1A')) text.pop_back();  // The end-of-file mark of DOS, which `copy` still appends.
  if (!is_all_ascii(text)) text = with_plain_characters(text);
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

std::string_view binary_format_advice(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "this is a spreadsheet, a document or an archive, not text; save it as CSV or plain text";
  if (bytes.starts_with("\x1F\x8B")) return "this file is compressed; unpack it with gunzip";
  if (bytes.starts_with("\x93NUMPY")) return "this is a NumPy array, not text; write it with numpy.savetxt";
  if (bytes.starts_with("{\\rtf")) return "this is rich text (RTF); save it as plain text";
  return {};
}

}  // namespace ketwarp::detail
