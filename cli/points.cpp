#include "cli/points.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/tables/table_content.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/names.hpp"
#include "cli/common_options.hpp"
#include "cli/inputs.hpp"
#include "cli/parameters.hpp"

namespace ketwarp::cli {
namespace {

using detail::counted;
using detail::in_quotes;
using detail::listed;
using NamedValues = std::map<std::string, double>;

// By its name, or by its number from 1.
std::vector<std::size_t> columns_meant(const DataTable& table, const std::string& label) {
  std::vector<std::size_t> columns;
  const auto [first, end] = detail::TableContent::of(table).columns_called.equal_range(label);
  for (auto entry = first; entry != end; ++entry) columns.push_back(entry->second);
  const std::uint64_t number = detail::whole_number({.raw = label}).value_or(0);
  if (columns.empty() && number >= 1 && number <= table.columns()) columns.push_back(number - 1);
  return columns;
}

class ColumnBinder {
 public:
  ColumnBinder(const DataTable& table, const Circuit& circuit, const NamedValues& given,
               const Arguments& arguments, Console& console)
      : table_(table),
        content_(detail::TableContent::of(table)),
        names_(circuit.parameter_names()),
        given_(given),
        typed_(typed_parameters(arguments)),
        arguments_(arguments),
        console_(console),
        parameter_of_(table.columns()),
        has_column_(names_.size()) {
    for (std::size_t p = 0; p < names_.size(); ++p) {
      by_name_.emplace(names_[p], p);
      by_caseless_name_.emplace(detail::caseless_name(names_[p]), p);
    }
  }

  std::vector<std::optional<std::size_t>> bind() {
    const bool goes_by_header = !table_.header().empty() && !arguments_.has("--in-order");
    std::vector<bool> is_label(table_.columns());
    for (const std::string& label : arguments_.all("--label")) {
      for (const std::size_t column : columns_meant(table_, label)) is_label[column] = true;
    }
    for (std::size_t c = 0; c < table_.columns(); ++c) {
      if (is_label[c] || (goes_by_header && bind_by_name(c))) continue;
      if (table_.is_numeric(c) && !is_index(c, goes_by_header)) unbound_.push_back(c);
    }
    if (goes_by_header) refuse_misspelling();
    if (std::ranges::count(has_column_, true) > 0) {
      review_the_rest();
    } else {
      bind_in_order(goes_by_header);
    }
    return parameter_of_;
  }

 private:
  // pandas and R write an index without a name.
  [[nodiscard]] bool is_index(std::size_t column, bool goes_by_header) const {
    if (table_.header().empty()) return false;
    const std::string& name = table_.header()[column];
    return name.empty() || (goes_by_header && detail::names_an_index(name));
  }

  // Case matters only between parameters that differ in nothing else.
  [[nodiscard]] std::optional<std::size_t> find_parameter(const std::string& name) const {
    if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
    const auto [alike, end] = by_caseless_name_.equal_range(detail::caseless_name(name));
    if (alike == end || std::next(alike) != end) return {};
    const std::string& own = names_[alike->second];
    if (content_.columns_called.contains(own)) return {};
    const bool differs_in_case = detail::canonical_name(own) != detail::canonical_name(name);
    if (differs_in_case && given_.contains(own)) return {};
    return alike->second;
  }

  bool bind_by_name(std::size_t column) {
    const std::optional<std::size_t> parameter = find_parameter(table_.header()[column]);
    if (!parameter) return false;
    const std::string& name = names_[*parameter];
    if (has_column_[*parameter]) fail(column, fmt::format("{} has two columns", in_quotes(name)));
    if (typed_.contains(name))
      fail(column, fmt::format("{} has both a column and a value from --param", in_quotes(name)));
    parameter_of_[column] = parameter;
    has_column_[*parameter] = true;
    return true;
  }

  void refuse_misspelling() const {
    std::vector<std::string_view> candidates;
    for (std::size_t p = 0; p < names_.size(); ++p) {
      if (!has_column_[p]) candidates.emplace_back(names_[p]);
    }
    // To compare every pair would take minutes for a wide table. The columns left out still get a warning.
    constexpr std::size_t kMostComparisons = 100'000;
    const std::size_t compared = std::min(unbound_.size(), 1 + (kMostComparisons / (candidates.size() + 1)));
    for (const std::size_t column : std::span(unbound_).first(compared)) {
      const std::string& name = table_.header()[column];
      const std::string guess = detail::suggestion(name, candidates);
      if (guess.empty()) continue;
      fail(column,
           fmt::format("column {} names no parameter{} If not, mark it with --label, or bind all columns "
                       "with --in-order. The circuit's parameters are: {}",
                       in_quotes(name), guess, listed(names_)));
    }
  }

  [[nodiscard]] std::vector<std::size_t> parameters_without_value() const {
    std::vector<std::size_t> parameters;
    for (std::size_t p = 0; p < names_.size(); ++p) {
      if (!has_column_[p] && !given_.contains(names_[p])) parameters.push_back(p);
    }
    return parameters;
  }

  void review_the_rest() const {
    if (const std::vector<std::size_t> missing = parameters_without_value(); !missing.empty()) {
      fail(0, fmt::format("no column and no value for {}; the circuit's parameters are: {}",
                          list_of(missing, names_), listed(names_)));
    }
    // If every parameter has its column, no other can have been meant for one.
    if (unbound_.empty() || std::ranges::count(has_column_, false) == 0) return;
    warn(unbound_[0],
         fmt::format("no parameter is called {}, so that is taken as a label; --label confirms it",
                     list_of(unbound_, table_.header())));
  }

  void bind_in_order(bool is_unasked) {
    const std::vector<std::size_t> open = parameters_without_value();
    if (open.empty() || open.size() != unbound_.size()) {
      const bool has_surplus = !open.empty() && unbound_.size() > open.size();
      fail(0, fmt::format("{}the table has {} of numbers, but the circuit has {} without a value{}{}{}",
                          is_unasked ? "the header names no parameter, and " : "",
                          counted(unbound_.size(), "column"), counted(open.size(), "parameter"),
                          open.empty() ? "" : ": " + list_of(open, names_),
                          has_surplus ? "; mark other columns with --label" : "",
                          has_surplus && table_.header().empty() ? content_.grid.separator_advice() : ""));
    }
    for (std::size_t i = 0; i < open.size(); ++i) parameter_of_[unbound_[i]] = open[i];
    if (!is_unasked) return;
    warn(unbound_[0],
         fmt::format("the header names no parameter, so {} bind {}, in that order; --in-order confirms it",
                     list_of(unbound_, table_.header()), list_of(open, names_)));
  }

  static std::string list_of(const std::vector<std::size_t>& indices, const std::vector<std::string>& names) {
    std::vector<std::string> chosen;
    chosen.reserve(indices.size());
    for (const std::size_t index : indices) chosen.push_back(names[index]);
    return listed(chosen);
  }

  void warn(std::size_t column, std::string_view message) const {
    console_.warn(content_.grid.warning(content_.top_of(column), message));
  }
  [[noreturn]] void fail(std::size_t column, std::string_view message) const {
    content_.grid.fail(content_.top_of(column), message);
  }

  const DataTable& table_;
  const detail::TableContent& content_;
  const std::vector<std::string>& names_;
  const NamedValues& given_;
  NamedValues typed_;
  const Arguments& arguments_;
  Console& console_;
  std::vector<std::optional<std::size_t>> parameter_of_;
  std::vector<bool> has_column_;
  std::map<std::string_view, std::size_t> by_name_;
  std::multimap<std::string, std::size_t> by_caseless_name_;
  std::vector<std::size_t> unbound_;  // Columns of numbers.
};

// `point` has the values of the parameters without a column.
void fill_values(Points& points, std::vector<double> point) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < points.table.columns(); ++c) {
    if (points.parameter_of[c]) columns.push_back(c);
  }
  const std::vector<double> cells = points.table.numbers(columns);
  points.values.reserve(points.table.rows() * point.size());
  for (auto cell = cells.begin(); cell != cells.end();) {
    for (const std::size_t column : columns) point[*points.parameter_of[column]] = *cell++;
    points.values.insert(points.values.end(), point.begin(), point.end());
  }
}

void refuse_unknown_labels(const std::vector<DataTable>& tables, const std::vector<std::string>& labels) {
  for (const std::string& label : labels) {
    const auto has_it = [&](const DataTable& table) { return !columns_meant(table, label).empty(); };
    if (std::ranges::any_of(tables, has_it)) continue;
    refuse(fmt::format("--label: {} is neither a column's number, from 1 to {}, nor one of their names: {}",
                       in_quotes(label), tables[0].columns(), listed(tables[0].header())));
  }
}

}  // namespace

std::string Points::label_name(std::size_t column) const {
  const bool is_named = !table.header().empty() && !table.header()[column].empty();
  return is_named ? table.header()[column] : fmt::format("column {}", column + 1);
}

Command with_point_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{.name = "--label",
        .value = "COLUMN",
        .help = "The name, or number from 1, of a column that binds no parameter",
        .repeatable = true},
       {"--in-order", "", "Bind columns in order of declaration, whatever the header says"}});
  return with_simulation_options(std::move(command));
}

std::vector<Points> load_points(const std::vector<std::string>& paths, const Circuit& circuit,
                                const Arguments& arguments, Console& console) {
  const NamedValues given = given_parameters(arguments, circuit.parameter_names());
  NamedValues complete = given;
  for (const std::string& name : circuit.parameter_names()) complete.emplace(name, 0);
  const std::vector<double> fixed = bind_parameters(circuit, complete);

  std::vector<DataTable> tables;
  for (const std::string& path : paths) {
    tables.push_back(parse_table(read_text(path), path));
    for (const std::string& warning : tables.back().warnings()) console.warn(warning);
  }
  refuse_unknown_labels(tables, arguments.all("--label"));
  std::vector<Points> all;
  for (const DataTable& table : tables) {
    all.push_back(
        {.table = table, .parameter_of = ColumnBinder(table, circuit, given, arguments, console).bind()});
    fill_values(all.back(), fixed);
  }
  return all;
}

}  // namespace ketwarp::cli
