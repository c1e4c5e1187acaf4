#include <algorithm>
#include <cmath>

#include <ketwarp/data_table.hpp>

#include "tests/fuzz/target.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  const DataTable table = parse_table(bytes);
  require(table.rows() > 0 && table.columns() > 0, "a table is not empty");
  require(table.header().empty() || table.header().size() == table.columns(), "a header names every column");
  std::vector<std::size_t> numeric;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    if (table.is_numeric(column)) numeric.push_back(column);
    static_cast<void>(table.text(column % table.rows(), column));
  }
  const std::vector<double> numbers = table.numbers(numeric);
  require(numbers.size() == table.rows() * numeric.size(), "every cell gives a number");
  require(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }), "numbers are finite");
  static_cast<void>(table.column("theta"));
}
