// Reads an `options` argument, such as "backend=cpu threads=4".
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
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

  // Refuses the names that nothing has asked for.
  void finish() const;
  // Takes the options of every simulation, and finishes.
  [[nodiscard]] Options finish_simulation();

 private:
  std::string_view take(std::string_view name);

  std::map<std::string_view, std::string_view> given_;
  std::vector<std::string_view> known_;
};

}  // namespace ketwarp::c
