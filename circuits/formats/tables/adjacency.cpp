#include "circuits/formats/tables/adjacency.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/numerals.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/names.hpp"

namespace ketwarp::detail {
namespace {

using Pair = std::pair<std::size_t, std::size_t>;

bool has_no_number(CellRow row) { return std::ranges::none_of(row, holds_number); }

// How many of the pairs are there in reverse too.
std::size_t count_returned(const std::set<Pair>& pairs) {
  return std::ranges::count_if(pairs,
                               [&](const Pair& pair) { return pairs.contains({pair.second, pair.first}); });
}

// The last `order` rows of a grid, without a first column of labels.
class CellMatrix {
 public:
  CellMatrix(const CellGrid& grid, std::size_t order, bool has_labels)
      : grid_(grid), order_(order), top_(grid.rows() - order), left_(has_labels ? 1 : 0) {}

  // Whether the rows are a square of numbers, and those above are its headings.
  bool fits() {
    for (std::size_t r = 0; r < order_; ++r) {
      const CellRow row = grid_.row(top_ + r);
      if (row.size() != left_ + order_ || !std::ranges::all_of(row.subspan(left_), holds_number))
        return false;
      if (left_ > 0) names_.push_back(row[0]);
    }
    titles_ = top_;
    if (titles_ > 0 && take_heading(grid_.row(titles_ - 1))) --titles_;
    if (left_ > 0 && titles_ == top_ && !has_no_number(names_)) return false;
    // Else a symmetric matrix whose first cell is spoilt would lose its first vertex.
    std::set<std::string_view> distinct;
    for (const TextCell& name : names_) {
      if (!distinct.insert(name.raw).second || (holds_number(name) && !whole_number(name))) return false;
    }
    for (std::size_t r = 0; r < titles_; ++r) {
      if (holds_number(grid_.row(r)[0])) return false;
    }
    return true;
  }

  // Up to three numbers a row may be an edge.
  [[nodiscard]] bool is_more_likely_edges() const {
    if (order_ + left_ > 3) return false;
    if (order_ == 2) return !has_empty_diagonal() || first_asymmetry().has_value();
    if (has_empty_diagonal()) return false;
    // As edges, its first two rows would hold a loop or a repeat.
    const bool is_odd = at(0, 0) == at(0, 1) || at(1, 1) == at(0, 1) || at(0, 0) == at(1, 1) || at(0, 1) < 0;
    return !is_odd || first_asymmetry().has_value();
  }

  [[nodiscard]] EdgeRows edges() const {
    check();
    EdgeRows found{.matrix = MatrixEdges{.vertices = static_cast<int>(order_), .names = names_}};
    for (std::size_t u = 0; u < order_; ++u) {
      for (std::size_t v = u + 1; v < order_; ++v) {
        const double weight = grid_.number(at(u, v) != 0 ? cell(u, v) : cell(v, u));
        if (weight != 0) found.matrix->edges.push_back({static_cast<int>(u), static_cast<int>(v), weight});
      }
    }
    if (found.matrix->edges.empty()) grid_.fail(cell(0, 0), "this adjacency matrix has no edge");
    if (titles_ > 0)
      found.warnings.push_back(
          grid_.warning(grid_.row(0)[0], counted(titles_, "row") + " skipped as a heading"));
    return found;
  }

 private:
  [[nodiscard]] TextCell cell(std::size_t row, std::size_t column) const {
    return grid_.row(top_ + row)[left_ + column];
  }
  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return read_numeral(cell(row, column).raw).value_or(Numeral()).value;
  }

  // The order, or the names of the columns.
  bool take_heading(CellRow row) {
    if (row.size() == 1) return whole_number(row[0]) == order_;
    if (row.size() != order_ && row.size() != left_ + order_) return false;
    const CellRow names = row.last(order_);
    if (left_ > 0) {
      const auto key = [](const TextCell& name) { return caseless_name(name.raw); };
      if (std::ranges::equal(names, names_, {}, key, key)) return true;
      if (order_ > 2 && std::ranges::is_permutation(names, names_, {}, &TextCell::raw, &TextCell::raw))
        grid_.fail(names[0], "the columns of an adjacency matrix must be in the order of its rows");
      return false;
    }
    // Numbers above so few cells would be one more edge, but for the 0, 1, 2 of pandas.
    const std::optional<std::uint64_t> first = whole_number(names[0]);
    bool counts = first == 0U || (first == 1U && order_ > 3);
    for (std::size_t c = 0; c < order_; ++c)
      counts = counts && whole_number(names[c]) == first.value_or(0) + c;
    if (!(counts && order_ > 2) && !has_no_number(names)) return false;
    names_.assign(names.begin(), names.end());
    return true;
  }

  [[nodiscard]] bool has_empty_diagonal() const {
    for (std::size_t i = 0; i < order_; ++i) {
      if (at(i, i) != 0) return false;
    }
    return true;
  }

  // One half may be left as zeros.
  [[nodiscard]] std::optional<Pair> first_asymmetry() const {
    std::optional<Pair> first;
    bool has_upper = false;
    bool has_lower = false;
    for (std::size_t u = 0; u < order_; ++u) {
      for (std::size_t v = u + 1; v < order_; ++v) {
        has_upper |= at(u, v) != 0;
        has_lower |= at(v, u) != 0;
        if (!first && at(u, v) != at(v, u)) first = Pair(v, u);
      }
    }
    return (has_upper && has_lower) || !has_empty_diagonal() ? first : std::nullopt;
  }

  void check() const {
    constexpr std::string_view kOtherwise =
        "if its rows are edges, head its columns with names such as u, v and weight";
    for (std::size_t u = 0; u < order_; ++u) {
      for (std::size_t v = 0; v < order_; ++v) static_cast<void>(grid_.number(cell(u, v)));
      if (at(u, u) == 0) continue;
      grid_.fail(cell(u, u),
                 fmt::format("this looks like an adjacency matrix, but its diagonal is not zero, as in "
                             "a Laplacian or a QUBO; {}",
                             kOtherwise));
    }
    if (const std::optional<Pair> place = first_asymmetry()) {
      grid_.fail(cell(place->first, place->second),
                 fmt::format("this looks like an adjacency matrix, but is not symmetric; {}", kOtherwise));
    }
    if (order_ == 2 && left_ == 0 && at(0, 1) != 1)
      grid_.fail(cell(0, 0), fmt::format("this may be an adjacency matrix; {}", kOtherwise));
  }

  const CellGrid& grid_;
  std::size_t order_;
  std::size_t top_;
  std::size_t left_;
  std::size_t titles_ = 0;
  std::vector<TextCell> names_;
};

// Rows of a vertex and its neighbours, by the index of each neighbour's own row.
struct Neighbours {
  std::set<Pair> pairs;
  bool all_have_rows = true;
};

std::optional<Neighbours> find_neighbours(const CellGrid& grid, std::size_t top) {
  std::map<std::string_view, std::size_t> index_of;
  for (std::size_t r = top; r < grid.rows(); ++r) {
    if (!index_of.emplace(grid.row(r)[0].raw, r).second) return {};
  }
  Neighbours found;
  for (std::size_t r = top; r < grid.rows(); ++r) {
    for (const TextCell& cell : grid.row(r).subspan(1)) {
      if (holds_number(cell) && !whole_number(cell)) return {};
      const std::size_t other = index_of.emplace(cell.raw, top + index_of.size()).first->second;
      if (other == r || !found.pairs.emplace(r, other).second) return {};
      found.all_have_rows &= other < grid.rows();
    }
  }
  return found;
}

bool may_be_an_edge(CellRow row) {
  return row.size() == 2 || (row.size() == 3 && (holds_number(row[2]) || row[2].raw == "{}"));
}

// The rows from `first` on have two or three cells, and each starts with another vertex.
void refuse_neighbour_or_weight(const CellGrid& grid, std::size_t first, bool is_symmetric) {
  // Gset's line of counts is short too.
  if (whole_number(grid.row(first)[1]) == grid.rows() - first - 1 && grid.row(first).size() == 2) ++first;
  std::uint64_t highest = 0;
  std::uint64_t highest_third = 0;
  bool has_short_row = false;
  std::optional<TextCell> third;
  for (std::size_t r = first; r < grid.rows(); ++r) {
    const CellRow row = grid.row(r);
    if (!holds_number(row[0])) return;
    highest = std::max({highest, whole_number(row[0]).value_or(0), whole_number(row[1]).value_or(0)});
    highest_third = std::max(highest_third, whole_number(cell_at(row, 2)).value_or(0));
    has_short_row |= row.size() == 2;
    if (!third && row.size() == 3) third = row[2];
  }
  if (!third || highest_third > highest + 1 || !(is_symmetric || has_short_row)) return;
  grid.fail(*third,
            "this may be a weight, or a second neighbour in an adjacency list; write one edge a line, under "
            "the header 'u v weight'");
}

}  // namespace

std::optional<EdgeRows> read_adjacency_matrix(const CellGrid& grid) {
  const std::size_t width = grid.row(grid.rows() - 1).size();
  // In this order, since the first row and column of a symmetric matrix would pass for labels.
  for (const bool has_labels : {false, true}) {
    const std::size_t order = width - (has_labels ? 1 : 0);
    if (order < 2 || order > grid.rows()) continue;
    CellMatrix matrix(grid, order, has_labels);
    if (!matrix.fits()) continue;
    if (matrix.is_more_likely_edges()) return {};
    return matrix.edges();
  }
  return {};
}

std::optional<EdgeRows> read_adjacency_list(const CellGrid& grid) {
  // Only among numbered vertices is a title beyond doubt.
  std::size_t top = 0;
  while (holds_number(grid.row(grid.rows() - 1)[0]) && !holds_number(grid.row(top)[0])) ++top;
  if (grid.row(top).size() == 1 && whole_number(grid.row(top)[0]) == grid.rows() - top - 1) ++top;
  const std::optional<Neighbours> found = find_neighbours(grid, top);
  if (!found || found->pairs.empty()) return {};
  // Each edge is listed from both ends, or each from one.
  const std::size_t returned = count_returned(found->pairs);
  if (returned != 0 && returned != found->pairs.size()) return {};

  // Lone cells at the top may be titles and counts.
  std::size_t first = top;
  while (grid.row(first).size() == 1) ++first;
  std::size_t end_of_edges = first;
  while (end_of_edges < grid.rows() && may_be_an_edge(grid.row(end_of_edges))) ++end_of_edges;
  if (end_of_edges == grid.rows()) {
    refuse_neighbour_or_weight(grid, first, /*is_symmetric=*/returned != 0);
    return {};
  }
  if (!found->all_have_rows) return {};

  EdgeRows rows{.repeats_are_one_edge = true};
  for (std::size_t r = top; r < grid.rows(); ++r) {
    const CellRow row = grid.row(r);
    rows.listed_vertices.push_back(row[0]);
    for (const TextCell& neighbour : row.subspan(1)) rows.edges.push_back({row[0], neighbour, {}});
  }
  if (top > 0)
    rows.warnings.push_back(grid.warning(grid.row(0)[0], counted(top, "row") + " skipped as a heading"));
  if (end_of_edges + 1 == grid.rows() && grid.row(end_of_edges).size() == 1) {
    rows.warnings.push_back(grid.warning(grid.row(end_of_edges)[0],
                                         "this vertex is alone in its row, so the file is taken for an "
                                         "adjacency list, and not for edges that were cut off"));
  }
  return rows;
}

void refuse_metis(const CellGrid& grid) {
  const CellRow counts = grid.row(0);
  if (counts.size() < 2 || whole_number(counts[0]) != grid.rows() - 1) return;
  std::set<Pair> pairs;
  for (std::size_t r = 1; r < grid.rows(); ++r) {
    for (const TextCell& cell : grid.row(r)) pairs.emplace(r, whole_number(cell).value_or(0));
  }
  const bool has_loop =
      std::ranges::any_of(pairs, [](const Pair& pair) { return pair.first == pair.second; });
  if (has_loop || pairs.empty() || whole_number(counts[1]) != pairs.size() / 2 ||
      count_returned(pairs) != pairs.size())
    return;
  grid.fail(counts[0], "the adjacency list of METIS is not supported; write 'u v' or 'u v weight' a line",
            ErrorKind::unsupported);
}

}  // namespace ketwarp::detail
