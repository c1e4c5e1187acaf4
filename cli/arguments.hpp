#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ketwarp/choice.hpp>

namespace ketwarp::cli {

// Throws ErrorKind::invalid_input.
[[noreturn]] void refuse(const std::string& message);

// Plain decimal digits only. `what` names the option in messages.
[[nodiscard]] std::uint64_t parse_integer(std::string_view what, std::string_view text, std::uint64_t least,
                                          std::uint64_t most);
// A finite decimal number.
[[nodiscard]] double parse_real(std::string_view what, std::string_view text);

// Different qubits and inclusive ranges, such as 0,2,5-7.
[[nodiscard]] std::vector<int> parse_qubits(std::string_view what, std::string_view text, int qubits);

// The values given for each option, as text. The accessors convert them, and refuse what does not convert.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  // Of an option that was given.
  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name).at(0); }
  [[nodiscard]] std::optional<std::uint64_t> integer(const std::string& name, std::uint64_t least,
                                                     std::uint64_t most) const;
  [[nodiscard]] std::optional<double> tolerance(const std::string& name) const;
  [[nodiscard]] std::optional<double> positive(const std::string& name) const;

  // The first choice is the default.
  template <typename Value>
  [[nodiscard]] Value choice(const std::string& name, std::initializer_list<Choice<Value>> choices) const {
    return choice(name, std::vector(choices));
  }
  [[nodiscard]] auto choice(const std::string& name, const auto& choices) const {
    std::vector<std::string_view> words;
    for (const auto& each : choices) {
      if (!has(name) || text(name) == each.name) return each.value;
      words.push_back(each.name);
    }
    refuse_choice(name, words);
  }

 private:
  [[noreturn]] void refuse_choice(const std::string& name, const std::vector<std::string_view>& words) const;

  std::map<std::string, std::vector<std::string>> values_;
};

// The names in a table of choices, for help: "a, b or c".
[[nodiscard]] std::string names_of(const auto& choices, bool first_is_default = true) {
  std::string names;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) names += i + 1 < choices.size() ? ", " : " or ";
    names.append(choices[i].name).append(i == 0 && first_is_default ? " (default)" : "");
  }
  return names;
}

}  // namespace ketwarp::cli
