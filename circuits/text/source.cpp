#include "circuits/text/source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/input_error.hpp>

#include "circuits/text/characters.hpp"
#include "circuits/text/encoding.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

struct TextPlace {
  int line = 1;
  int column = 1;
  std::string_view before;  // The line up to the position, and from there on.
  std::string_view after;
};

TextPlace find_place(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  TextPlace place;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n') {
      ++place.line;
      line_start = i + 1;
    }
  }
  place.before = text.substr(line_start, offset - line_start);
  place.after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  place.column += static_cast<int>(std::ranges::count_if(place.before, starts_character));
  return place;
}

// The source line and a caret. Exporters write lines of megabytes, so only a window is shown.
std::string excerpt(TextPlace place) {
  constexpr std::size_t kWindow = 80;
  std::string before;
  if (place.before.size() > kWindow) {
    place.before.remove_prefix(place.before.size() - kWindow);
    while (!place.before.empty() && !starts_character(place.before[0])) place.before.remove_prefix(1);
    before = "...";
  }
  before += printable(place.before);
  std::string caret;
  for (const char c : before) {
    if (starts_character(c)) caret += c == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}{}\n{}^", before, printable(place.after, kWindow), caret);
}

// Why these bytes are not text and what to do about it, if they start as a well-known binary format does.
std::string_view binary_format_advice(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "this is a spreadsheet, a document or an archive, not text; save it as CSV or plain text";
  if (bytes.starts_with("\x1F\x8B")) return "this file is compressed; unpack it with gunzip";
  if (bytes.starts_with("\x93NUMPY")) return "this is a NumPy array, not text; write it with numpy.savetxt";
  if (bytes.starts_with("{\\rtf")) return "this is rich text (RTF); save it as plain text";
  return {};
}

}  // namespace

int SourceSet::add(std::string_view name, std::string text) {
  if (text.size() > kMaxSourceBytes) {
    throw InputError(ErrorKind::unsupported, fmt::format("{}:1:1: the text is larger than 1 GiB", name), 1,
                     1);
  }
  if (const std::string_view advice = binary_format_advice(text); !advice.empty())
    throw InputError(ErrorKind::invalid_input, fmt::format("{}:1:1: {}", name, advice), 1, 1);
  DecodedText decoded = decode_text(std::exchange(text, {}));
  sources_.push_back(
      std::make_shared<const Source>(Source{std::string(name), plain_text(std::move(decoded.text))}));
  const int source = static_cast<int>(sources_.size()) - 1;
  if (!decoded.is_whole) {
    fail({.source = source, .offset = static_cast<std::uint32_t>(sources_.back()->text.size())},
         "the text here is neither UTF-8 nor UTF-16; save the file as UTF-8");
  }
  return source;
}

int SourceSet::append(const SourceSet& other) {
  const auto shift = static_cast<int>(sources_.size());
  sources_.insert(sources_.end(), other.sources_.begin(), other.sources_.end());
  return shift;
}

std::string SourceSet::locate(Position position) const {
  const TextPlace place = find_place(text(position.source), position.offset);
  return fmt::format("{}:{}:{}", name(position.source), place.line, place.column);
}

void SourceSet::fail(Position position, std::string_view message, ErrorKind kind,
                     std::string_view note) const {
  if (!position.is_known()) throw Error(kind, std::string(message));
  const TextPlace place = find_place(text(position.source), position.offset);
  throw InputError(kind,
                   fmt::format("{}:{}:{}: {}\n{}{}{}", name(position.source), place.line, place.column,
                               message, excerpt(place), note.empty() ? "" : "\n", note),
                   place.line, place.column);
}

std::string read_file(const std::filesystem::path& path) {
  const auto failure = [&](std::string_view reason) {
    return Error(ErrorKind::invalid_input, fmt::format("cannot read {}: {}", path.string(), reason));
  };
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size && size > kMaxSourceBytes) throw failure("it is larger than 1 GiB");

  std::ifstream file(path, std::ios::binary);
  if (!file) throw failure(std::generic_category().message(errno));
  std::string text;
  text.reserve(no_size ? 0 : size);
  // In pieces, since a pipe has no size and may have no end.
  std::array<char, 1 << 14> piece{};
  while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
    text.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > kMaxSourceBytes) throw failure("it is larger than 1 GiB");
  }
  if (file.bad()) throw failure(std::generic_category().message(errno));
  return text;
}

}  // namespace ketwarp::detail
