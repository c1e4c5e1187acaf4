#include "circuits/tables/edge_rows.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "circuits/tables/numerals.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kNoColumn = -1;
constexpr std::size_t kMostHeadingRows = 20;

// By its letters alone, so that "Node 1" is "node".
bool is_called(const TextCell& cell, std::initializer_list<std::string_view> names) {
  std::string letters = lower_case(cell.raw);
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  return std::ranges::find(names, letters) != names.end();
}

std::size_t find_column(CellRow header, std::initializer_list<std::string_view> names) {
  const auto found =
      std::ranges::find_if(header, [&](const TextCell& cell) { return is_called(cell, names); });
  return found == header.end() ? kNoColumn : found - header.begin();
}

struct EdgeColumns {
  std::size_t u = 0;
  std::size_t v = 1;
  std::size_t weight = 2;
  std::size_t count = 3;
};

std::optional<EdgeColumns> columns_named_by(CellRow header) {
  if (std::ranges::any_of(header, holds_number)) return {};
  const EdgeColumns columns{
      .u = find_column(header, {"source", "src", "from", "u", "i", "start", "tail", "fromnodeid", "nodea"}),
      .v = find_column(header, {"target", "dst", "to", "v", "j", "end", "head", "tonodeid", "nodeb", "dest",
                                "destination"}),
      .weight = find_column(header, {"weight", "weights", "w", "cost", "value"}),
      .count = std::max<std::size_t>(header.size(), 3)};
  if (columns.u == kNoColumn || columns.v == kNoColumn) return {};
  return columns;
}

bool starts_with_two_numbers(CellRow row) {
  return row.size() >= 2 && holds_number(row[0]) && holds_number(row[1]);
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const CellGrid& grid) : grid_(grid) {}

  EdgeRows find() {
    if (!read_dimacs()) {
      skip_headings();
      if (!has_header_) read_count_line();
      for (std::size_t r = first_; r < grid_.rows(); ++r) add_edge(grid_.row(r));
    }
    if (found_.edges.empty()) grid_.fail_at_end("an edge, as 'u v' or 'u v weight'");
    found_.is_numbered = std::ranges::any_of(
        found_.edges, [](const EdgeRow& edge) { return holds_number(edge.u) || holds_number(edge.v); });
    return std::move(found_);
  }

 private:
  // `c comment`, `p edge VERTICES EDGES`, `e u v`.
  bool read_dimacs() {
    std::size_t r = 0;
    while (r < grid_.rows() && grid_.row(r)[0].raw == "c") ++r;
    if (r == grid_.rows()) return false;
    const CellRow problem = grid_.row(r);
    if (problem.size() != 4 || problem[0].raw != "p" || !whole_number(problem[2]) ||
        !whole_number(problem[3]))
      return false;
    found_.stated_vertices = whole_number(problem[2]);
    while (++r < grid_.rows()) {
      const CellRow row = grid_.row(r);
      if (row[0].raw == "c") continue;
      if (row[0].raw != "e" || row.size() < 3) grid_.fail(row[0], "expected 'e u v', as in a DIMACS file");
      add_edge(row.subspan(1));
    }
    // Some files count each direction of an edge, and list only one.
    if (whole_number(problem[3]) != 2 * found_.edges.size())
      check_edge_count(problem[3], found_.edges.size());
    return true;
  }

  void check_edge_count(const TextCell& stated, std::size_t edges) const {
    if (whole_number(stated) == edges) return;
    grid_.fail(stated, fmt::format("this line announces {} edges, but the file has {}", stated.raw, edges));
  }

  // Whether a later row uses one of this row's first two cells as a vertex.
  [[nodiscard]] bool shares_a_vertex(std::size_t index) const {
    const CellRow row = grid_.row(index);
    for (std::size_t r = index + 1; r < grid_.rows(); ++r) {
      for (const std::size_t c : {0, 1}) {
        const std::string_view name = cell_at(grid_.row(r), c).raw;
        if (name == row[0].raw || name == row[1].raw) return true;
      }
    }
    return false;
  }

  // `is_numbered` tells whether the edges below have numbers for vertices.
  [[nodiscard]] bool is_heading(std::size_t index, bool is_numbered) const {
    const CellRow row = grid_.row(index);
    if (row.size() == 1) return !holds_number(row[0]);
    // 'l 0' is more likely a mistyped edge than a title.
    if (is_numbered) return !holds_number(row[0]) && (row.size() > 3 || !holds_number(row[1]));
    if (shares_a_vertex(index) || index + 1 == grid_.rows()) return false;
    if (row.size() > 2) return !holds_number(row[2]) && !row[2].raw.starts_with('{');
    if (is_called(row[0], {"node", "vertex"}) && is_called(row[1], {"node", "vertex"}) &&
        !is_called(grid_.row(index + 1)[0], {"node", "vertex"}))
      return true;
    grid_.fail(row[0],
               fmt::format("{} and {} occur nowhere else, so this may be a heading or an edge; start a "
                           "heading with '#', or give the edge its weight",
                           in_quotes(row[0].raw), in_quotes(row[1].raw)));
  }

  void skip_headings() {
    const std::size_t searched = std::min(grid_.rows(), kMostHeadingRows);
    for (std::size_t r = 0; r < searched && !starts_with_two_numbers(grid_.row(r)); ++r) {
      const CellRow row = grid_.row(r);
      const std::optional<EdgeColumns> named = columns_named_by(row);
      // Vertices may be called u and v too.
      if (!named || (row.size() == 2 && (shares_a_vertex(r) || is_vertex_above(r)))) continue;
      first_ = r + 1;
      use_header(row, *named);
      return warn_of_titles(r);
    }
    bool is_numbered = false;
    for (std::size_t r = 0; r < searched; ++r) is_numbered |= starts_with_two_numbers(grid_.row(r));
    while (first_ < searched && is_heading(first_, is_numbered)) ++first_;
    warn_of_titles(first_);
  }

  [[nodiscard]] bool is_vertex_above(std::size_t index) const {
    for (std::size_t r = 0; r < index; ++r) {
      if (grid_.row(r).size() > 1 && shares_a_vertex(r)) return true;
    }
    return false;
  }

  void use_header(CellRow header, EdgeColumns named) {
    has_header_ = true;
    columns_ = named;
    expects_weights_ = named.weight != kNoColumn;
    if (expects_weights_) return;
    if (header.size() == 2) {
      columns_.weight = 2;
    } else if (header.size() == 3 && named.u + named.v == 1) {
      columns_.weight = 2;
      warn(header[2], fmt::format("column {} is taken for the weights", in_quotes(header[2].raw)));
    } else {
      warn(header[0], "no column is called 'weight', so every edge weighs 1");
    }
  }

  void warn_of_titles(std::size_t count) {
    if (count > 0) warn(grid_.row(0)[0], fmt::format("{} skipped as a heading", counted(count, "row")));
  }

  // Gset's `VERTICES EDGES`, or Matrix Market's `VERTICES VERTICES EDGES`.
  void read_count_line() {
    if (first_ + 1 >= grid_.rows()) return;
    const CellRow line = grid_.row(first_);
    const bool is_square = line.size() == 3 && line[0].raw == line[1].raw;
    const std::optional<std::uint64_t> vertices = whole_number(line[0]);
    const std::optional<std::uint64_t> edges = whole_number(line.back());
    if ((line.size() != 2 && !is_square) || !vertices || !edges) return;
    std::uint64_t highest = 0;
    bool all_are_weighted = true;
    for (std::size_t r = first_ + 1; r < grid_.rows(); ++r) {
      const CellRow row = grid_.row(r);
      for (const std::size_t c : {0, 1})
        highest = std::max(highest, whole_number(cell_at(row, c)).value_or(0));
      all_are_weighted = all_are_weighted && row.size() > 2;
    }
    if (*vertices < highest) return;
    const std::size_t rows = grid_.rows() - first_ - 1;
    // As an edge, it would be a loop, or lead to a vertex far from all others.
    const bool is_no_edge = *edges > highest + 1 || (*edges == rows && (is_square || *edges == *vertices));
    if (*edges != rows && !(is_no_edge && all_are_weighted)) return;
    check_edge_count(line.back(), rows);
    if (!is_no_edge && !all_are_weighted) {
      grid_.fail(line[0],
                 fmt::format("this may be an edge, or announce {} vertices and {} edges; give the edge its "
                             "weight, or start the line of counts with '#'",
                             *vertices, *edges));
    }
    if (!is_no_edge)
      warn(line[0],
           "this line is taken for the numbers of vertices and edges; an edge needs its weight here");
    found_.stated_vertices = vertices;
    ++first_;
  }

  // NetworkX writes `{}` or `{'weight': 2.5}` after the vertices.
  [[nodiscard]] TextCell weight_in_dictionary(CellRow cells) const {
    const std::string_view text(cells[0].raw.begin(), cells.back().raw.end());
    if (!text.ends_with('}')) grid_.fail(cells[0], "this brace is never closed");
    constexpr std::string_view kKey = "'weight':";
    const std::size_t key = text.find(kKey);
    if (key == std::string_view::npos) {
      if (text.find("weight") != std::string_view::npos) grid_.fail(cells[0], "expected {'weight': NUMBER}");
      return {.raw = text.substr(text.size())};
    }
    std::string_view value = text.substr(key + kKey.size());
    value = trimmed(value.substr(0, value.find_first_of(",}")));
    if (value.starts_with("np.") && value.ends_with(')')) {
      value.remove_suffix(1);
      value.remove_prefix(value.find('(') + 1);
    }
    if (value.empty()) grid_.fail({.raw = value}, "a number is missing here");
    return {.raw = value};
  }

  void add_edge(CellRow row) {
    EdgeRow edge{cell_at(row, columns_.u), cell_at(row, columns_.v), cell_at(row, columns_.weight)};
    if (edge.weight.raw.starts_with('{')) {
      edge.weight = weight_in_dictionary(row.subspan(columns_.weight));
    } else if (row.size() > columns_.count) {
      grid_.fail(row[columns_.count],
                 fmt::format("this row has {} cells, but an edge is 'u v' or 'u v weight'{}", row.size(),
                             grid_.separator_advice()));
    }
    for (const TextCell& vertex : {edge.u, edge.v}) {
      if (vertex.empty()) grid_.fail(vertex, "a vertex is missing: an edge is 'u v' or 'u v weight'");
    }
    if (edge.weight.empty() && std::exchange(expects_weights_, false))
      warn(edge.weight, "the weight is missing; such edges weigh 1");
    found_.edges.push_back(edge);
  }

  void warn(const TextCell& cell, std::string_view message) {
    found_.warnings.push_back(grid_.warning(cell, message));
  }

  const CellGrid& grid_;
  EdgeRows found_;
  EdgeColumns columns_;
  std::size_t first_ = 0;
  bool has_header_ = false;
  bool expects_weights_ = false;  // Until the first that is missing.
};

}  // namespace

EdgeRows find_edge_rows(const CellGrid& grid) { return EdgeFinder(grid).find(); }

std::optional<std::uint64_t> whole_number(const TextCell& cell) {
  const std::optional<Numeral> numeral = read_numeral(cell.raw);
  if (!numeral || numeral->mark == ',' || !(numeral->value >= 0 && numeral->value < 1e15)) return {};
  if (numeral->value != std::floor(numeral->value)) return {};
  return static_cast<std::uint64_t>(numeral->value);
}

}  // namespace ketwarp::detail
