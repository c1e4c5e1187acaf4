// Legal and distinct names for generated source, so that a user's name is never more than a name.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::detail {

// Of OpenQASM 3, in the Latin, Greek, Cyrillic and East Asian scripts.
[[nodiscard]] bool is_identifier(std::string_view name);

class Identifiers {
 public:
  // A condition in JSON is an expression of OpenQASM 3, with no gates in scope.
  enum class Language : std::uint8_t { openqasm2, openqasm3, conditions };

  explicit Identifiers(Language language);

  // Each stays as it is if it can. Only then are the others given names, which are near to theirs.
  [[nodiscard]] std::vector<std::string> claim_all(std::span<const std::string> wanted);
  [[nodiscard]] std::string claim(std::string_view wanted);

 private:
  [[nodiscard]] bool is_legal(std::string_view name) const;

  Language language_;
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, int> last_suffix_;
};

// Adds a warning for each of the `given` names that differs from the one `wanted`.
void warn_of_renaming(std::string_view kind, std::span<const std::string> wanted,
                      std::span<const std::string> given, std::vector<std::string>& warnings);

}  // namespace ketwarp::detail
