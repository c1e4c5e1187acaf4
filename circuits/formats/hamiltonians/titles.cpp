#include "circuits/formats/hamiltonians/titles.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "circuits/formats/hamiltonians/factors.hpp"
#include "circuits/formats/tables/numerals.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kMostTitleLines = 5;

// `QubitOperator:` is the first line of a file from OpenFermion's save_operator.
bool take_name(Scanner& in) {
  constexpr std::array<std::string_view, 4> kNames = {"h", "hamiltonian", "observable", "qubitoperator"};
  if (std::ranges::count(kNames, lower_case(in.word())) == 0) return false;
  const std::size_t start = in.offset();
  in.advance(in.word().size());
  in.skip_spaces();
  if (!in.take("=") && !in.take(":")) {
    in.go_back(start);
    return false;
  }
  in.skip_blank_lines();
  return true;
}

std::vector<std::string_view> words_in_title(std::string_view line) {
  constexpr std::string_view kBreaks = " \t,;:=\"'*@()[]{}";
  std::vector<std::string_view> words;
  for (std::size_t at = line.find_first_not_of(kBreaks); at != std::string_view::npos;
       at = line.find_first_not_of(kBreaks, at + words.back().size()))
    words.push_back(line.substr(at, line.find_first_of(kBreaks, at) - at));
  return words;
}

bool belongs_to_a_term(std::string_view word) {
  constexpr std::array<std::string_view, 8> kWords = {"nan",    "inf",    "identity",      "paulix",
                                                      "pauliy", "pauliz", "sparsepauliop", "fermionoperator"};
  word.remove_prefix(std::min(word.find_first_not_of("+-.0123456789"), word.size()));
  const std::string_view letters = word.substr(0, word.find_first_of("0123456789_+-"));
  return is_label(letters) || word.starts_with("np.") || std::ranges::count(kWords, lower_case(word)) > 0;
}

// A mistyped term must be reported, and not skipped.
bool is_title(std::string_view line, const std::vector<std::string_view>& words) {
  if (words.empty() || std::string_view("+-.([{/`%&$#").find(line[0]) != std::string_view::npos) return false;
  if (read_numeral(words[0]) || line.find('*') != std::string_view::npos) return false;
  const auto is_long = [](std::string_view word) {
    return std::ranges::count_if(word, [](char c) { return is_letter(c) || !is_ascii(c); }) > 2;
  };
  if (std::ranges::none_of(words, is_long)) return false;
  // The XXZ chain is no term, though a short line such as `XXZ n/a` may be one.
  const bool is_prose = words.size() > 2 && std::ranges::count_if(words, is_long) > 2;
  return std::ranges::none_of(
      words, [&](std::string_view word) { return belongs_to_a_term(word) && !(is_prose && is_label(word)); });
}

bool is_header(std::string_view line) {
  const std::string lower = lower_case(line);
  return std::ranges::none_of(line, is_digit) &&
         (lower.starts_with("sep=") || lower.find("coef") != std::string::npos ||
          lower.find("weight") != std::string::npos);
}

}  // namespace

std::optional<Doubt> skip_titles(Scanner& scanner) {
  const std::size_t start = scanner.offset();
  std::optional<Doubt> doubt;
  for (int lines = 0; !take_name(scanner); ++lines) {
    const std::size_t line_start = scanner.offset();
    const std::string_view line = trimmed(scanner.rest().substr(0, scanner.rest().find_first_of("#\n")));
    // A whole sum may be one line of megabytes.
    constexpr std::size_t kLongestTitle = 1000;
    const std::vector<std::string_view> words = words_in_title(line.size() > kLongestTitle ? "" : line);
    const bool is_empty_row = !line.empty() && line.find_first_not_of(",; \t") == std::string_view::npos;
    if (!is_empty_row && !is_title(line, words)) break;
    scanner.advance(line.size());
    scanner.skip_blank_lines();
    if (scanner.at_end() || lines == kMostTitleLines) {
      scanner.go_back(start);
      return {};
    }
    if (is_empty_row || is_header(line)) continue;
    if (const std::optional<Numeral> last = read_numeral(words.back()); last && last->mark != 0) {
      scanner.fail(
          line_start,
          "this line may be a title or a constant; start a title with '#', or leave only the number");
    }
    if (!doubt)
      doubt = {.offset = line_start, .message = "this looks like a title, and is no term; start it with '#'"};
    doubt->is_grave |= std::ranges::any_of(line, is_digit);
  }
  return doubt;
}

}  // namespace ketwarp::detail
