#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <ketwarp/error.hpp>

#include "circuits/model/gates/matrix.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {

// Generated lines, up to the size that can be read back.
class SourceText {
 public:
  void line(std::string_view text) { append(std::string(2 * depth_, ' ').append(text).append("\n")); }
  void append(std::string_view text) {
    if (text_.size() + text.size() > kMaxSourceBytes)
      throw Error(ErrorKind::unsupported, "the converted circuit would be longer than the limit of 1 GiB");
    text_ += text;
  }
  // A line that ends with an opening brace, and the line that closes it.
  void open(std::string_view head) {
    line(std::string(head).append(" {"));
    ++depth_;
  }
  void reopen(std::string_view head) {
    --depth_;
    open(std::string("} ").append(head));
  }
  void close() {
    --depth_;
    line("}");
  }

  [[nodiscard]] std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  std::size_t depth_ = 0;
};

// "a, b, c"
template <typename Items, typename Spell>
std::string joined(const Items& items, const Spell& spell, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) text.append(std::exchange(before, separator)).append(spell(item));
  return text;
}

// "[[a, b], [c, d]]"
template <typename Spell>
std::string rows_of(const Matrix& matrix, const Spell& spell) {
  std::string text = "[";
  for (std::size_t row = 0; row < matrix.order; ++row) {
    const auto entries = std::span(matrix.entries).subspan(row * matrix.order, matrix.order);
    text.append(row == 0 ? "[" : ", [").append(joined(entries, spell)).append("]");
  }
  return text + "]";
}

}  // namespace ketwarp::detail
