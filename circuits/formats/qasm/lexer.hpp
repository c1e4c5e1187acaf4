// The tokens of OpenQASM 2 and 3.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

struct Token {
  enum class Kind : std::uint8_t { end, name, number, string, physical_qubit, symbol };
  Kind kind = Kind::end;
  std::string_view text = {};  // A string's quotes are included.
  Position position = {};
};

// Holds one token at a time. A copy reads on independently.
class Lexer {
 public:
  // A whole source.
  Lexer(const SourceSet& sources, int source);
  // An expression embedded in another format. If `text` is not verbatim in the source, as a JSON string
  // with escapes is not, every token is placed at `start`.
  Lexer(const SourceSet& sources, std::string_view text, Position start, bool verbatim);

  [[nodiscard]] bool is_embedded() const { return is_embedded_; }
  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  // A file that was cut off may end in half a token.
  [[nodiscard]] bool at_last_token() const;

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  // `what` describes the token for the message, as in "a register name".
  Token expect(Token::Kind kind, std::string_view what);
  // Takes `[digits]` if that is next and the number is below `bound`. Most of a large file is such
  // indices, and this spares them the expression parser.
  std::optional<int> accept_plain_index(std::size_t bound);
  // From the current token to the end of its line, uninterpreted.
  std::string_view take_line();

  [[noreturn]] void fail_expecting(std::string_view what) const;
  [[noreturn]] void fail(Position position, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const;

 private:
  [[nodiscard]] char char_at(std::size_t offset) const {
    return offset < text_.size() ? text_[offset] : '\0';
  }
  [[nodiscard]] Position position_of(std::size_t offset) const;
  void advance();
  void skip_spaces_and_comments();
  [[nodiscard]] std::size_t end_of_name(std::size_t from) const;
  [[nodiscard]] std::size_t end_of_digits(std::size_t from) const;
  [[nodiscard]] std::size_t end_of_number() const;
  [[nodiscard]] std::size_t end_of_string() const;
  [[nodiscard]] std::size_t end_of_symbol() const;

  const SourceSet* sources_;
  std::string_view text_;
  Position start_;
  bool verbatim_ = true;
  std::string_view end_name_ = "end of file";
  bool is_embedded_ = false;
  Token token_;
  std::size_t token_start_ = 0;
  std::size_t next_ = 0;
  std::size_t previous_end_ = 0;
};

}  // namespace ketwarp::detail
