#pragma once

#include <string>

#include <ketwarp/error.hpp>

namespace ketwarp {

/// An error at a place in a text. what() is `FILE:LINE:COLUMN: message`, the source line and a caret.
class InputError : public Error {
 public:
  InputError(ErrorKind kind, const std::string& message, int line, int column)
      : Error(kind, message), line_(line), column_(column) {}

  /// Both count from 1; columns count characters, not bytes.
  [[nodiscard]] int line() const noexcept { return line_; }
  [[nodiscard]] int column() const noexcept { return column_; }

 private:
  int line_;
  int column_;
};

}  // namespace ketwarp
