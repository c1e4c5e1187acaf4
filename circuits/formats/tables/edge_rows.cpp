#include "circuits/formats/tables/edge_rows.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/adjacency.hpp"
#include "circuits/formats/tables/edge_columns.hpp"
#include "circuits/formats/tables/edge_counts.hpp"
#include "circuits/text/names.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

bool starts_with_two_numbers(CellRow row) {
  return row.size() >= 2 && holds_number(row[0]) && holds_number(row[1]);
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const CellGrid& grid) : grid_(grid) {}

  EdgeRows find() {
    if (grid_.rows() == 0) refuse_lack_of_edges();
    if (!read_dimacs()) {
      if (!find_header()) {
        if (std::optional<EdgeRows> matrix = read_adjacency_matrix(grid_)) return std::move(*matrix);
        if (std::optional<EdgeRows> list = read_adjacency_list(grid_)) return std::move(*list);
        refuse_metis(grid_);
        skip_headings();
        first_ = read_counts(grid_, first_, found_);
        refuse_index_column();
      }
      for (std::size_t r = first_; r < grid_.rows(); ++r) add_edge(grid_.row(r));
    }
    if (found_.edges.empty()) refuse_lack_of_edges();
    return std::move(found_);
  }

 private:
  [[noreturn]] void refuse_lack_of_edges() const { grid_.fail_at_end("an edge, as 'u v' or 'u v weight'"); }

  // `c comment`, `p edge VERTICES EDGES`, `e u v`, or `a u v` for an arc.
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
      if ((row[0].raw != "e" && row[0].raw != "a") || row.size() < 3)
        grid_.fail(row[0], "expected 'e u v', as in a DIMACS file");
      add_edge(row.subspan(1));
    }
    check_edge_count(grid_, problem[3], found_);
    found_.repeats_are_one_edge = true;
    return true;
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

  bool find_header() {
    const std::size_t searched = std::min(grid_.rows(), kMostHeadingRows);
    for (std::size_t r = 0; r < searched && !starts_with_two_numbers(grid_.row(r)); ++r) {
      const CellRow row = grid_.row(r);
      const std::optional<EdgeColumns> named = columns_named_by(row, grid_.separator());
      // Vertices may be called u and v too.
      if (!named || (row.size() == 2 && is_vertex_above(r)) || heads_rows(r)) continue;
      first_ = r + 1;
      use_header(row, *named);
      warn_of_titles(r);
      return true;
    }
    // NumPy and SNAP put the header in a comment.
    const std::vector<TextCell> comment = grid_.cells_of_top_comment();
    const std::optional<EdgeColumns> named = columns_named_by(comment, grid_.separator());
    if (!named || !named->unknown.empty()) return false;
    if (comment.size() != grid_.row(0).size() || !std::ranges::any_of(grid_.row(0), holds_number))
      return false;
    use_header(comment, *named);
    return true;
  }

  // Whether the names in this row are vertices below, as in an edge, or at the top of a matrix.
  [[nodiscard]] bool heads_rows(std::size_t index) const {
    const CellRow row = grid_.row(index);
    if (row.size() == 2) return shares_a_vertex(index);
    std::set<std::string> names;
    for (const TextCell& cell : row) names.insert(caseless_name(cell.raw));
    const std::size_t count = grid_.rows() - index - 1;
    if (count < 2 || count > row.size()) return false;
    return names.erase(caseless_name(grid_.row(grid_.rows() - 1)[0].raw)) > 0 &&
           names.contains(caseless_name(grid_.row(grid_.rows() - 2)[0].raw));
  }

  void skip_headings() {
    const std::size_t searched = std::min(grid_.rows(), kMostHeadingRows);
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

  void use_header(CellRow header, const EdgeColumns& named) {
    has_header_ = true;
    columns_ = named;
    expects_weights_ = named.weight.has_value();
    if (expects_weights_) return;
    if (header.size() == 2) columns_.weight = 2;
    // Columns of text, such as Gephi's Type, hold no weights.
    std::vector<std::size_t> numeric = named.unknown;
    std::erase_if(numeric, [&](std::size_t column) {
      for (std::size_t r = first_; r < grid_.rows(); ++r) {
        const std::string_view text = cell_at(grid_.row(r), column).raw;
        if (text.starts_with('{') || std::ranges::any_of(text.substr(0, 3), is_digit)) return false;
      }
      return true;
    });
    if (numeric.empty()) return;
    const TextCell& name = header[numeric[0]];
    if (numeric.size() > 1) {
      grid_.fail(name, fmt::format("column {} or {} may hold the weights; call one 'weight', or delete them",
                                   in_quotes(name.raw), in_quotes(header[numeric[1]].raw)));
    }
    columns_.weight = numeric[0];
    warn(name, fmt::format("column {} is taken for the weights", in_quotes(name.raw)));
  }

  void warn_of_titles(std::size_t count) {
    if (count > 0) warn(grid_.row(0)[0], fmt::format("{} skipped as a heading", counted(count, "row")));
  }

  // `id u v` without a header has the shape of `u v weight`.
  void refuse_index_column() const {
    if (first_ + 3 > grid_.rows()) return;
    const std::optional<std::uint64_t> start = whole_number(grid_.row(first_)[0]);
    if (start != 0U && start != 1U) return;
    std::set<std::pair<std::uint64_t, std::uint64_t>> edges;
    std::set<std::uint64_t> vertices;
    bool is_ring = true;
    bool has_loop = false;
    for (std::size_t r = first_; r < grid_.rows(); ++r) {
      const CellRow row = grid_.row(r);
      const std::uint64_t index = start.value_or(0) + r - first_;
      const std::optional<std::uint64_t> u = whole_number(cell_at(row, 1));
      const std::optional<std::uint64_t> v = whole_number(cell_at(row, 2));
      if (whole_number(row[0]) != index || !u || !v || u == v || !edges.insert(std::minmax(*u, *v)).second)
        return;
      vertices.insert({*u, *v});
      is_ring &= row.size() == 3 && (u == index + 1 || r + 1 == grid_.rows());
      has_loop |= u == index;
    }
    const bool has_gaps = *vertices.rbegin() > vertices.size();
    if (!has_loop && (is_ring || has_gaps)) return;
    grid_.fail(
        grid_.row(first_)[0],
        "the first column counts the rows, so it may be an id and no vertex; name the columns in a header, "
        "such as 'id u v' or 'u v weight'");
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
    const std::size_t weight = columns_.weight.value_or(row.size());
    EdgeRow edge{cell_at(row, columns_.u), cell_at(row, columns_.v), cell_at(row, weight)};
    const std::string_view or_list =
        has_header_
            ? ""
            : "; an adjacency list needs a row for each vertex, and an adjacency matrix must be square";
    if (columns_.u != 0 && columns_.v != 0 && names_a_total(row[0].raw))
      grid_.fail(row[0], "a row of totals is no edge; delete it");
    if (edge.v.raw.starts_with('{'))
      grid_.fail(edge.v, "NetworkX's multiline adjacency list is not supported; use write_edgelist",
                 ErrorKind::unsupported);
    if (edge.weight.raw.starts_with('{')) {
      edge.weight = weight_in_dictionary(row.subspan(weight));
    } else if (row.size() > columns_.count) {
      grid_.fail(
          row[columns_.count],
          fmt::format("this row has {} cells, but an edge is 'u v' or 'u v weight', and other columns need "
                      "a header{}{}",
                      row.size(), or_list, grid_.separator_advice()));
    }
    for (const TextCell& vertex : {edge.u, edge.v}) {
      if (vertex.empty())
        grid_.fail(vertex, fmt::format("a vertex is missing: an edge is 'u v' or 'u v weight'{}", or_list));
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

}  // namespace ketwarp::detail
