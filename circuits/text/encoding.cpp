#include "circuits/text/encoding.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <rapidjson/encodedstream.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// An output stream, as RapidJSON defines one.
struct Appender {
  using Ch = char;
  void Put(char c) const { text.push_back(c); }  // NOLINT(readability-identifier-naming)
  std::string& text;
};

bool starts_number(std::string_view text) { return !text.empty() && (is_digit(text[0]) || text[0] == '.'); }

std::optional<char> ascii_for(char32_t code, std::string_view before, std::string_view after) {
  if (is_unicode_space(code)) return ' ';
  // Word processors turn the hyphen of a negative number into an en dash.
  const bool follows_word = !before.empty() && (is_digit(before.back()) || is_letter(before.back()));
  if (code == U'−' || (code == U'–' && !follows_word && starts_number(after))) return '-';
  // The full-width signs, point and digits of East Asian keyboards.
  if (code >= U'＋' && code <= U'９' && code != U'，' && code != U'／')
    return static_cast<char>(code - U'０' + '0');
  return {};
}

std::string with_plain_characters(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (true) {
    const auto ascii = static_cast<std::size_t>(std::ranges::find_if_not(text, is_ascii) - text.begin());
    plain += text.substr(0, ascii);
    text.remove_prefix(ascii);
    if (text.empty()) return plain;
    const Character next = first_character(text);
    const std::string_view bytes = text.substr(0, std::max<std::size_t>(next.bytes, 1));
    text.remove_prefix(bytes.size());
    if (const std::optional<char> replacement = ascii_for(next.code, plain, text)) {
      plain += *replacement;
    } else {
      plain += bytes;
    }
  }
}

}  // namespace

DecodedText decode_text(std::string_view bytes) {
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> in(memory);
  DecodedText decoded;
  decoded.text.reserve(bytes.size());
  Appender out{decoded.text};
  while (decoded.is_whole && in.Peek() != 0) decoded.is_whole = Transcoder::Transcode(in, out);
  // The stream gives NUL at its end, so one before that would hide the rest.
  decoded.is_whole = decoded.is_whole && memory.Tell() == bytes.size();
  return decoded;
}

std::string plain_text(std::string utf8) {
  std::string text = std::ranges::all_of(utf8, is_ascii) ? std::move(utf8) : with_plain_characters(utf8);
  if (text.ends_with('\x1A')) text.pop_back();  // The end-of-file mark of DOS, which `copy` still appends.
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace ketwarp::detail
