// A cursor over the text of a Hamiltonian, with the pieces that its formats share.
#pragma once

#include <complex>
#include <cstddef>
#include <string>
#include <string_view>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

// A copy looks ahead without moving the original.
class Scanner {
 public:
  Scanner(std::string text, std::string_view name);

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
  // A comment ends a line too.
  [[nodiscard]] bool at_line_end() const;
  [[nodiscard]] bool at_number() const;
  [[nodiscard]] bool at_sign() const;
  // Without a sign before it.
  [[nodiscard]] bool at_coefficient() const;
  // The letters, digits and underscores ahead.
  [[nodiscard]] std::string_view word() const;
  // What comes next, for a message.
  [[nodiscard]] std::string describe_next() const;

  void advance(std::size_t bytes = 1) { at_ += bytes; }
  void go_back(std::size_t offset) { at_ = offset; }
  // Passes over `token` if it is next.
  bool take(std::string_view token);
  void expect(std::string_view token, std::string_view purpose);
  void skip_spaces();
  void skip_blank_lines();

  // -1 after a minus; 1 after a plus, or if there is no sign.
  double read_sign();
  // As Python, NumPy, C++ and CUDA-Q print one: `-0.5`, `2j`, `0.5+0j`, `(0.5+0j)`, `np.float64(0.5)`,
  // `(0.5,0)` or `[0.5+0j]`.
  std::complex<double> read_coefficient();

  // "FILE:LINE:COLUMN: warning: message"
  [[nodiscard]] std::string warning(std::size_t offset, std::string_view message) const;
  [[noreturn]] void fail(std::size_t offset, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  // Also Markdown's fence, but not a spreadsheet's #N/A.
  [[nodiscard]] bool at_comment() const;
  std::complex<double> read_real_or_imaginary();
  std::complex<double> read_unbracketed_coefficient();

  SourceSet sources_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace ketwarp::detail
