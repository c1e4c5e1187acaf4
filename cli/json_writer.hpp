#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace ketwarp::cli {

// Writes one JSON object from front to back, in time linear in its size: a million counts are not unusual.
// Inside an object, each value follows a key(): `json.key("value").number(0.5)`.
class JsonWriter {
 public:
  JsonWriter() { open_object(); }

  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view text);
  // The shortest text that reads back as the same double; null if it is not finite.
  JsonWriter& number(double value);
  JsonWriter& numbers(std::span<const double> values);
  JsonWriter& integer(std::uint64_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }

  JsonWriter& open_object() { return open("{", '}'); }
  JsonWriter& open_list() { return open("[", ']'); }
  JsonWriter& close();

  // The text since the last call, so that a long result can be printed as it is written.
  [[nodiscard]] std::string take() { return std::exchange(text_, {}); }
  // Closes whatever is still open, and ends the line.
  [[nodiscard]] std::string finish();

 private:
  JsonWriter& raw(std::string_view token);
  JsonWriter& open(std::string_view opener, char closer);

  std::string text_;
  std::string closers_;
  bool needs_comma_ = false;
};

}  // namespace ketwarp::cli
