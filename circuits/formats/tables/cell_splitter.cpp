#include "circuits/formats/tables/cell_splitter.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "circuits/formats/tables/numerals.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::string_view kSeparators = ";\t, ";  // The first wins a tie.

bool is_number(std::string_view text) { return read_numeral(text).has_value(); }

// Up to a comment. Quoted text is reduced to a letter, since it may hold any separator.
std::string outline(std::string_view line) {
  std::string result;
  bool in_quotes = false;
  for (const char c : line) {
    if (c == '"') in_quotes = !in_quotes;
    if (in_quotes) continue;
    // What follows a brace is NetworkX's dictionary.
    if (c == '{' || (c == '#' && !result.empty() && is_space(result.back()))) break;
    result += c == '"' ? 'q' : c;
  }
  return std::string(trimmed(result));
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_space));
  return words;
}

// The separator that a line speaks for, or none if it is a single cell.
char vote(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has(";")) return ';';
  if (has("\t") && !has(",\t")) return '\t';
  const std::vector<std::string_view> words = words_of(line);
  if (!has(",")) return words.size() > 1 ? ' ' : '\0';
  const bool has_only_decimal_commas = std::ranges::all_of(words, [](std::string_view word) {
    return word.find(',') == std::string_view::npos || is_number(word);
  });
  return has_only_decimal_commas && words.size() > (is_number(words[0]) ? 1 : 2) ? ' ' : ',';
}

// Typed numbers are often lined up with both tabs and spaces.
bool has_spaces_between_numbers(std::string_view line) {
  if (line.find(' ') == std::string_view::npos) return false;
  const std::string plain = outline(line);
  const std::vector<std::string_view> words = words_of(plain);
  return words.size() > static_cast<std::size_t>(std::ranges::count(line, '\t')) + 1 &&
         std::ranges::all_of(words, is_number);
}

class RowSplitter {
 public:
  RowSplitter(const SourceSet& sources, std::size_t offset, char separator)
      : sources_(sources), text_(sources.text(0)), at_(offset), separator_(separator) {
    if (separator_ == '\t' && has_spaces_between_numbers(text_.substr(at_, line_end() - at_)))
      separator_ = ' ';
  }

  std::size_t split(std::vector<TextCell>& cells) {
    while (true) {
      skip_padding();
      cells.push_back(peek() == '"' ? quoted_cell() : bare_cell());
      if (peek() == '\n') return at_ + 1;
      if (separator_ != ' ') ++at_;
    }
  }

 private:
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  [[nodiscard]] std::size_t line_end() const { return std::min(text_.find('\n', at_), text_.size()); }
  [[nodiscard]] bool at_cell_end() const {
    return peek() == '\n' || (separator_ == ' ' ? is_space(peek()) : peek() == separator_);
  }
  void skip_padding() {
    while (peek() != '\n' && is_space(peek()) && (separator_ == ' ' || peek() != separator_)) ++at_;
  }
  [[noreturn]] void fail(std::size_t offset, std::string_view message) const {
    sources_.fail({.source = 0, .offset = static_cast<std::uint32_t>(offset)}, message);
  }

  TextCell bare_cell() {
    const std::size_t start = at_;
    while (!at_cell_end()) ++at_;
    const std::string_view cell = trimmed(text_.substr(start, at_ - start));
    // A comment may follow a number or stand between blanks, but "sample #1" is a label.
    const std::size_t hash = cell.find('#');
    if (hash == std::string_view::npos || (hash == 0 && !is_comment_line(cell))) return {.raw = cell};
    const std::string_view before = trimmed(cell.substr(0, hash));
    if (!is_number(before) && (hash > 0 || separator_ != ' ')) return {.raw = cell};
    at_ = line_end();
    return {.raw = before};
  }

  TextCell quoted_cell() {
    const std::size_t opening = at_;
    do {
      at_ = text_.find('"', at_ + 1);
      if (at_ == std::string_view::npos) fail(opening, "unexpected end of file: this quote is never closed");
      ++at_;
    } while (peek() == '"');
    const TextCell cell{.raw = trimmed(text_.substr(opening + 1, at_ - opening - 2)), .quoted = true};
    if (separator_ != ' ') skip_padding();
    if (!at_cell_end()) fail(at_, "text follows the closing quote; write a quote inside a cell as \"\"");
    return cell;
  }

  const SourceSet& sources_;
  std::string_view text_;
  std::size_t at_;
  char separator_;
};

}  // namespace

std::string TextCell::text() const {
  std::string result;
  for (std::size_t i = 0; i < raw.size(); i += quoted && raw[i] == '"' ? 2 : 1) result += raw[i];
  return result;
}

bool is_comment_line(std::string_view line) {
  // A spreadsheet's failed cell must not make its row vanish.
  constexpr std::array<std::string_view, 8> kFailures = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                         "#NUM!", "#NAME?",  "#NULL!",  "#SPILL!"};
  if (line.starts_with('#'))
    return std::ranges::none_of(kFailures,
                                [&](std::string_view failure) { return line.starts_with(failure); });
  return line.starts_with('%') || line.starts_with("//") || line.starts_with("```");
}

char guess_separator(std::string_view text) {
  constexpr int kLinesHeard = 100;
  // Lines that end or start in a number outvote titles, which are free text.
  constexpr int kVotesOfData = kLinesHeard + 1;
  std::array<int, kSeparators.size()> votes{};
  char last_resort = kSeparators[0];
  int heard = 0;
  while (heard < kLinesHeard && !text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string plain = outline(line);
    // Rows that start with #1, #2... may be all there is.
    const bool is_marked = plain.starts_with('#') && is_digit(plain[1]);
    if (plain.empty() || (is_comment_line(plain) && !is_marked)) continue;
    heard += is_marked ? 0 : 1;
    const char choice = vote(plain);
    if (choice == '\0') continue;
    if (is_marked) {
      last_resort = choice;
      continue;
    }
    const bool is_data = is_number(trimmed(plain.substr(0, plain.find(choice)))) ||
                         is_number(trimmed(plain.substr(plain.rfind(choice) + 1)));
    votes.at(kSeparators.find(choice)) += is_data ? kVotesOfData : 1;
  }
  if (heard == 0) return last_resort;
  return kSeparators[std::ranges::max_element(votes) - votes.begin()];
}

std::size_t split_row(const SourceSet& sources, std::size_t offset, char separator,
                      std::vector<TextCell>& cells) {
  const std::size_t first = cells.size();
  const std::size_t next = RowSplitter(sources, offset, separator).split(cells);
  while (cells.size() > first && cells.back().empty()) cells.pop_back();
  return next;
}

}  // namespace ketwarp::detail
