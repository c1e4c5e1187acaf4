// Reads an `options` argument, such as "backend=cpu threads=4".
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/options.hpp>

namespace ketwarp::c {

// The place of `word` among `words`. `name` is what is being chosen.
[[nodiscard]] std::size_t place_among(std::span<const std::string_view> words, std::string_view word,
                                      std::string_view name);

class Settings {
 public:
  explicit Settings(const char* text);

  // The first word is the default.
  template <class Value>
  Value choice(std::string_view name, std::initializer_list<Choice<Value>> choices) {
    return choice(name, std::vector(choices));
  }
  auto choice(std::string_view name, const auto& choices) -> decltype(choices.front().value) {
    std::vector<std::string_view> words;
    words.reserve(choices.size());
    for (const auto& each : choices) words.push_back(each.name);
    const std::string_view word = take(name);
    return choices[word.empty() ? 0 : place_among(words, word, name)].value;
  }
  bool is_wanted(std::string_view name) { return choice<bool>(name, {{"yes", true}, {"no", false}}); }
  std::uint64_t number(std::string_view name, std::uint64_t otherwise, std::uint64_t most = UINT64_MAX);

  // These leave the field alone if the name is absent. A list has commas.
  template <class Value>
  void read(std::string_view name, Value& field) {
    if (const std::string_view word = take(name); !word.empty()) parse(name, word, field);
  }
  void choose(std::string_view name, const auto& choices, auto& field) {
    given_.contains(name) ? void(field = choice(name, choices)) : void(take(name));
  }
  // Takes the name only if its value is "any".
  bool is_any(std::string_view name);

  // Refuses the names that nothing has asked for.
  void finish() const;
  // Takes the options of every simulation, and finishes.
  [[nodiscard]] Options finish_simulation();

 private:
  std::string_view take(std::string_view name);

  static void parse(std::string_view name, std::string_view word, bool& field);
  static void parse(std::string_view name, std::string_view word, int& field);
  static void parse(std::string_view name, std::string_view word, std::uint64_t& field);
  static void parse(std::string_view name, std::string_view word, double& field);
  static void parse(std::string_view /*name*/, std::string_view word, std::string& field) { field = word; }
  static void parse(std::string_view /*name*/, std::string_view word, std::filesystem::path& field) {
    field = word;
  }
  template <class Value>
  static void parse(std::string_view name, std::string_view word, std::optional<Value>& field) {
    parse(name, word, field.emplace());
  }
  template <class Value>
  static void parse(std::string_view name, std::string_view word, std::vector<Value>& field) {
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
      end = word.find(',', start);
      parse(name, word.substr(start, end - start), field.emplace_back());
    }
  }

  std::map<std::string_view, std::string_view> given_;
  std::vector<std::string_view> known_;
};

}  // namespace ketwarp::c
