#include "circuits/formats/drawing/diagram.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kWidestName = 16;

// Text that can do nothing to a terminal, and the cells that it takes there.
struct Label {
  std::string text = {};
  int width = 0;
};

// Also what is invisible, or changes the direction of the text.
bool is_harmful(char32_t code) {
  return code < ' ' || (code >= 0x7F && code <= 0xA0) || code == 0xAD || code == 0x61C || code == 0xFEFF ||
         (code >= 0x200B && code <= 0x200F) || (code >= 0x2028 && code <= 0x202F) ||
         (code >= 0x2060 && code <= 0x206F);
}

int cells_of(char32_t code) {
  if (code >= 0x300 && code < 0x370) return 0;
  const bool is_wide =
      (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) || code >= 0x1F300;
  return is_wide ? 2 : 1;
}

Label label_of(std::string_view text, int most) {
  Label label;
  Label shortened;
  while (!text.empty()) {
    const Character next = first_character(text);
    const bool is_shown = next.bytes > 0 && !is_harmful(next.code);
    if (label.width + 3 <= most) shortened = label;
    label.text += is_shown ? text.substr(0, next.bytes) : "?";
    label.width += is_shown ? cells_of(next.code) : 1;
    if (label.width > most || std::ssize(label.text) > 4L * most)
      return {shortened.text + "...", shortened.width + 3};
    text.remove_prefix(std::max<std::size_t>(next.bytes, 1));
  }
  return label;
}

// A line of the picture is 0 for notes, then a wire and the gap below it in turn.
struct DiagramColumn {
  std::map<int, Label> cells;
  int width = 1;
};

constexpr int line_of(int row) { return 1 + (2 * row); }

class Diagram {
 public:
  Diagram(const CircuitTree& tree, const std::vector<DiagramItem>& items, const DrawOptions& options)
      : options_(&options) {
    choose_rows(tree, items);
    next_column_.resize(names_.size());
    for (const DiagramItem& item : items) place(item);
  }

  [[nodiscard]] std::string render() const {
    std::string text;
    std::size_t first = 0;
    do {
      std::size_t last = first;
      for (int used = margin(); last < columns_.size() && used + columns_[last].width + 1 <= options_->width;
           ++last)
        used += columns_[last].width + 1;
      if (first > 0) text += '\n';
      for (int line = 0; line < line_of(static_cast<int>(names_.size())) - 1; ++line)
        text += render_line(line, first, last);
      first = last;
    } while (first < columns_.size());
    return text + footnote_;
  }

 private:
  [[nodiscard]] std::string_view pick(std::string_view drawn, std::string_view plain) const {
    return options_->ascii ? plain : drawn;
  }
  // The names, and what stands at both ends of a wire.
  [[nodiscard]] int margin() const { return name_width_ + 4; }

  void choose_rows(const CircuitTree& tree, const std::vector<DiagramItem>& items) {
    std::set<int> qubits;
    for (int qubit = 0; tree.qubits <= options_->max_qubits && qubit < tree.qubits; ++qubit)
      qubits.insert(qubit);
    for (const DiagramItem& item : items) {
      for (const DiagramMark& mark : item.marks) qubits.insert(mark.qubit);
    }
    if (qubits.empty()) qubits.insert(0);
    for (const int qubit : qubits) {
      if (std::ssize(names_) < options_->max_qubits) {
        const std::string name = tree.name_of_qubit(qubit);
        names_.push_back(
            label_of(name.starts_with("qubit ") ? fmt::format("q[{}]", qubit) : name, kWidestName));
      } else if (std::ssize(names_) == options_->max_qubits) {
        names_.push_back(label_of("others", kWidestName));
      }
      rows_[qubit] = static_cast<int>(names_.size()) - 1;
    }
    name_width_ = std::ranges::max(names_, {}, &Label::width).width;
    const int shown = std::min(static_cast<int>(qubits.size()), options_->max_qubits);
    if (shown < tree.qubits) footnote_ = fmt::format("\n{} of {} qubits are drawn.\n", shown, tree.qubits);
  }

  void place(const DiagramItem& item) {
    int top = item.marks.empty() ? 0 : static_cast<int>(names_.size());
    int bottom = item.marks.empty() ? static_cast<int>(names_.size()) - 1 : 0;
    for (const DiagramMark& mark : item.marks) {
      top = std::min(top, rows_[mark.qubit]);
      bottom = std::max(bottom, rows_[mark.qubit]);
    }
    const std::span<std::size_t> spanned = std::span(next_column_).subspan(top, bottom - top + 1);
    std::size_t at = std::ranges::max(spanned);
    if (item.bit) at = column_of_bit_[*item.bit] = std::max(at, column_of_bit_[*item.bit]);
    if (item.bit) ++column_of_bit_[*item.bit];
    std::ranges::fill(spanned, at + 1);
    if (at == columns_.size()) columns_.emplace_back();

    DiagramColumn& column = columns_[at];
    const auto put = [&](int line, std::string_view text) {
      column.cells[line] = label_of(text, options_->width - margin() - 1);
      column.width = std::max(column.width, column.cells[line].width);
    };
    for (int line = line_of(top); line <= line_of(bottom); ++line)
      put(line, item.marks.empty() ? pick("║", ":") : line % 2 == 1 ? pick("┼", "+") : pick("│", "|"));
    for (const DiagramMark& mark : item.marks) put(line_of(rows_[mark.qubit]), mark.label);
    if (item.marks.empty()) put(0, item.note);
  }

  [[nodiscard]] std::string render_line(int line, std::size_t first, std::size_t last) const {
    const bool is_wire = line % 2 == 1;
    const Label name = is_wire ? names_[line / 2] : Label();
    std::string text = std::string(name_width_ - name.width, ' ') + name.text + " ";
    const auto fill = [&](int cells) {
      for (int k = 0; k < cells; ++k) text += is_wire ? pick("─", "-") : " ";
    };
    if (is_wire && first > 0) text += pick("«", "<");
    fill(is_wire && first > 0 ? 1 : 2);
    for (const DiagramColumn& column : std::span(columns_).subspan(first, last - first)) {
      const auto found = column.cells.find(line);
      const Label cell = found != column.cells.end() ? found->second : Label();
      const int before = ((column.width - 1) / 2) - ((std::max(cell.width, 1) - 1) / 2);
      fill(before);
      text += cell.text;
      fill(column.width - before - cell.width + 1);
    }
    if (is_wire && last < columns_.size()) text += pick("»", ">");
    text.erase(text.find_last_not_of(' ') + 1);
    return line == 0 && text.empty() ? text : text + '\n';
  }

  const DrawOptions* options_;
  std::vector<Label> names_;
  int name_width_ = 0;
  std::map<int, int> rows_;  // Of each qubit.
  std::vector<DiagramColumn> columns_;
  std::vector<std::size_t> next_column_;  // The first that is free, in each row.
  std::map<int, std::size_t> column_of_bit_;
  std::string footnote_;
};

}  // namespace

std::string render_diagram(const CircuitTree& tree, const std::vector<DiagramItem>& items,
                           const DrawOptions& options) {
  return Diagram(tree, items, options).render();
}

}  // namespace ketwarp::detail
