#include "cli/json_writer.hpp"

#include <cmath>

#include <fmt/core.h>

namespace ketwarp::cli {

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  text_ += ": ";
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  raw("\"");
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ') {
      text_ += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      text_ += byte;
    }
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::number(double value) {
  if (!std::isfinite(value)) return raw("null");
  std::string token = fmt::format("{}", value);
  // Readers with types should see a real number in this place every time.
  if (token.find_first_of(".e") == std::string::npos) token += ".0";
  return raw(token);
}

JsonWriter& JsonWriter::numbers(std::span<const double> values) {
  open_list();
  for (const double value : values) number(value);
  return close();
}

JsonWriter& JsonWriter::close() {
  text_ += closers_.back();
  closers_.pop_back();
  needs_comma_ = true;
  return *this;
}

std::string JsonWriter::finish() {
  while (!closers_.empty()) close();
  text_ += '\n';
  return std::move(text_);
}

JsonWriter& JsonWriter::raw(std::string_view token) {
  if (needs_comma_) text_ += ", ";
  text_ += token;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(std::string_view opener, char closer) {
  raw(opener);
  closers_ += closer;
  needs_comma_ = false;
  return *this;
}

}  // namespace ketwarp::cli
