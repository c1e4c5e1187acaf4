#include "circuits/formats/qasm/lexer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// OpenQASM 3 names may hold any Unicode letter. Leaving out the blocks of punctuation and of mathematical
// signs is enough to report a pasted quote or multiplication sign where it stands.
bool is_unicode_letter(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (code < 0xC0) return code == 0xAA || code == 0xB5 || code == 0xBA;
  return code != 0xD7 && code != 0xF7 && code != 0x37E && !within(0x2000, 0x206F) &&
         !within(0x2190, 0x2BFF) && !within(0x3000, 0x3003) && !within(0xFE00, 0xFF20) && code != 0xFFFD;
}

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

Lexer::Lexer(const SourceSet& sources, int source)
    : sources_(&sources), text_(sources.text(source)), start_{.source = source} {
  advance();
}

Lexer::Lexer(const SourceSet& sources, std::string_view text, Position start, bool verbatim)
    : sources_(&sources),
      text_(text),
      start_(start),
      verbatim_(verbatim),
      end_name_("the end of the expression"),
      is_embedded_(true) {
  advance();
}

Token Lexer::take() {
  const Token taken = token_;
  advance();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(in_quotes(text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take();
}

std::optional<int> Lexer::accept_plain_index(std::size_t bound) {
  if (!at("[")) return {};
  std::size_t index = 0;
  std::size_t end = next_;
  for (; is_digit(char_at(end)) && index < bound; ++end) index = (10 * index) + (text_[end] - '0');
  if (end == next_ || char_at(end) != ']' || index >= bound) return {};
  next_ = end + 1;
  advance();
  return static_cast<int>(index);
}

std::string_view Lexer::take_line() {
  next_ = std::min(text_.find_first_of("\r\n", token_start_), text_.size());
  const std::string_view line = text_.substr(token_start_, next_ - token_start_);
  advance();
  return line;
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::end))
    fail(position_of(previous_end_), fmt::format("expected {} but found {}", what, end_name_));
  // A semicolon missing at the end of a line belongs to that line, not to whatever comes next.
  const bool is_missing = what == "';'" && text_.find_first_of("\r\n", previous_end_) < token_start_;
  const std::string ending = at_last_token() ? fmt::format(" and then {}", end_name_) : "";
  fail(is_missing ? position_of(previous_end_) : token_.position,
       fmt::format("expected {} but found {}{}", what, in_quotes(token_.text), ending));
}

bool Lexer::at_last_token() const { return std::ranges::all_of(text_.substr(next_), is_space); }

void Lexer::fail(Position position, std::string_view message, ErrorKind kind) const {
  sources_->fail(position, message, kind);
}

Position Lexer::position_of(std::size_t offset) const {
  return {.source = start_.source,
          .offset = start_.offset + (verbatim_ ? static_cast<std::uint32_t>(offset) : 0)};
}

void Lexer::advance() {
  previous_end_ = next_;
  skip_spaces_and_comments();
  token_start_ = next_;
  token_.position = position_of(next_);
  const char first = char_at(next_);
  if (next_ == text_.size()) {
    token_.kind = Token::Kind::end;
  } else if (is_digit(first) || (first == '.' && is_digit(char_at(next_ + 1)))) {
    token_.kind = Token::Kind::number;
    next_ = end_of_number();
  } else if (const std::size_t end = end_of_name(next_); end > next_) {
    token_.kind = Token::Kind::name;
    next_ = end;
  } else if (first == '$' && is_digit(char_at(next_ + 1))) {
    token_.kind = Token::Kind::physical_qubit;
    next_ = end_of_digits(next_ + 1);
  } else if (first == '"' || first == '\'') {
    token_.kind = Token::Kind::string;
    next_ = end_of_string();
  } else {
    token_.kind = Token::Kind::symbol;
    next_ = end_of_symbol();
  }
  token_.text = text_.substr(token_start_, next_ - token_start_);
  if (token_.text == kUnicodeMinus) token_.text = "-";
}

void Lexer::skip_spaces_and_comments() {
  while (next_ < text_.size()) {
    const char c = text_[next_];
    if (is_space(c)) {
      ++next_;
    } else if (c == '/' && char_at(next_ + 1) == '/') {
      next_ = std::min(text_.find_first_of("\r\n", next_), text_.size());
    } else if (c == '/' && char_at(next_ + 1) == '*') {
      const std::size_t close = text_.find("*/", next_ + 2);
      if (close == std::string_view::npos)
        fail(position_of(next_), fmt::format("this comment is still open at {}", end_name_));
      next_ = close + 2;
    } else if (const Character wide = is_ascii(c) ? Character() : first_character(text_.substr(next_));
               is_unicode_space(wide.code)) {
      next_ += wide.bytes;
    } else {
      return;
    }
  }
}

std::size_t Lexer::end_of_name(std::size_t from) const {
  while (true) {
    const char c = char_at(from);
    if (is_letter(c) || is_digit(c) || c == '_') {
      ++from;
    } else if (const Character wide = is_ascii(c) ? Character() : first_character(text_.substr(from));
               is_unicode_letter(wide.code)) {
      from += wide.bytes;
    } else {
      return from;
    }
  }
}

std::size_t Lexer::end_of_digits(std::size_t from) const {
  while (is_digit(char_at(from)) ||
         (char_at(from) == '_' && is_digit(char_at(from - 1)) && is_digit(char_at(from + 1))))
    ++from;
  return from;
}

std::size_t Lexer::end_of_number() const {
  if (char_at(next_) == '0' && is_among(char_at(next_ + 1), "xXbBoO")) return end_of_name(next_);
  std::size_t end = end_of_digits(next_);
  if (char_at(end) == '.') end = end_of_digits(end + 1);
  if (char_at(end) == 'e' || char_at(end) == 'E') {
    const std::size_t digits = end + (is_among(char_at(end + 1), "+-") ? 2 : 1);
    if (is_digit(char_at(digits))) end = end_of_digits(digits);
  }
  return end;
}

std::size_t Lexer::end_of_string() const {
  const std::size_t close = text_.find_first_of(text_[next_] == '"' ? "\"\r\n" : "'\r\n", next_ + 1);
  if (char_at(close) != text_[next_]) {
    fail(token_.position, fmt::format("this string is still open at {}",
                                      close == std::string_view::npos ? end_name_ : "the end of its line"));
  }
  return close + 1;
}

std::size_t Lexer::end_of_symbol() const {
  const std::string_view rest = text_.substr(next_);
  if (is_among(rest[0], "[](),;{}:@#.")) return next_ + 1;
  if (rest.starts_with(kUnicodeMinus)) return next_ + kUnicodeMinus.size();
  if (!is_among(rest[0], "+-*/%^&|~!<>=")) fail(token_.position, "unexpected " + describe_character(rest));
  if (rest.starts_with("->")) return next_ + 2;
  const std::size_t end = next_ + (char_at(next_ + 1) == rest[0] && is_among(rest[0], "*<>&|+") ? 2 : 1);
  return char_at(end) == '=' ? end + 1 : end;
}

}  // namespace ketwarp::detail
