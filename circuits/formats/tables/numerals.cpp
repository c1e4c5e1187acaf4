#include "circuits/formats/tables/numerals.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// "1,234,567" for a comma.
bool is_grouped(std::string_view digits, char separator) {
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits[0] == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if ((digits.size() - i) % 4 == 0 ? digits[i] != separator : !is_digit(digits[i])) return false;
  }
  return true;
}

std::optional<double> read_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  return error == std::errc() ? value : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

std::optional<Numeral> read_numeral(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (sign < 0 || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return {};
  const std::size_t last_mark = text.find_last_of(".,");
  const char mark = last_mark == std::string_view::npos ? '\0' : text[last_mark];
  std::optional<double> value = read_plain(text);
  if (!value && mark != '\0') {
    std::string plain(text);
    plain[last_mark] = '.';
    const char other_mark = mark == '.' ? ',' : '.';
    if (is_grouped(text.substr(0, last_mark), other_mark)) {
      const auto decimals = plain.begin() + static_cast<std::ptrdiff_t>(last_mark);
      plain.erase(std::remove(plain.begin(), decimals, other_mark), decimals);
    }
    // A comma at either end separates cells.
    if (!text.starts_with(',') && !text.ends_with(',')) value = read_plain(plain);
  }
  if (!value) return {};
  return Numeral{.value = sign * *value, .mark = mark, .doubtful = is_grouped(text, mark)};
}

}  // namespace ketwarp::detail
