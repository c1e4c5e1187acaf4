#include "simulator/models/argument_columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "circuits/text/characters.hpp"
#include "simulator/batches/host_table.hpp"

namespace ketwarp::detail {

struct ArgumentColumns::Tables {
  HostTable inputs;
  HostTable weights;
  HostTable amplitudes;
  std::size_t rows_in_group;
};

ArgumentColumns::ArgumentColumns(const Circuit& circuit, const ModelSignature& signature) {
  const std::vector<std::string>& names = circuit.parameter_names();
  std::map<std::string_view, std::size_t> left;
  for (const std::string& name : names) left.emplace(name, left.size());
  for (const std::string& name : signature.inputs) {
    const auto found = left.extract(name);
    if (found.empty()) {
      throw Error(ErrorKind::invalid_input,
                  std::ranges::count(names, name) != 0
                      ? fmt::format("the input {} is named twice", in_quotes(name))
                      : fmt::format("the input {} is none of the circuit's parameters ({})", in_quotes(name),
                                    listed(names)));
    }
    inputs_.push_back(found.mapped());
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!left.contains(names[column])) continue;
    weights_.push_back(column);
    weight_names_.push_back(names[column]);
  }
  if (signature.takes_amplitudes) parts_ = std::size_t{2} << circuit.qubits();
}

void ArgumentColumns::check(const ModelArguments& arguments, std::size_t rows) const {
  const auto count = static_cast<std::int64_t>(rows);
  std::vector<std::int64_t> weights = {std::ssize(weights_)};
  if (arguments.weights.rank() == 2) {
    const std::int64_t groups = arguments.weights.extent(0);
    weights.insert(weights.begin(), groups);
    if (groups == 0 ? count != 0 : count % groups != 0) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("{} rows cannot be shared out among {} sets of weights", rows, groups));
    }
  }
  HostTable::check(arguments.inputs, "inputs", {count, std::ssize(inputs_)});
  HostTable::check(arguments.weights, "weights", weights);
  HostTable::check(arguments.amplitudes, "amplitudes", {count, static_cast<std::int64_t>(parts_ / 2)},
                   HostTable::Kind::complex);
}

ArgumentColumns::Tables ArgumentColumns::tables_of(const ModelArguments& arguments, std::size_t rows,
                                                   void* stream) const {
  check(arguments, rows);
  const std::int64_t groups = arguments.weights.rank() == 2 ? arguments.weights.extent(0) : 1;
  return {{arguments.inputs, stream},
          {arguments.weights, stream},
          {arguments.amplitudes, stream},
          rows / std::max<std::size_t>(groups, 1)};
}

std::vector<double> ArgumentColumns::read(const ModelArguments& arguments, std::size_t rows,
                                          void* stream) const {
  const Tables tables = tables_of(arguments, rows, stream);
  const std::span<const double> inputs = all_finite(tables.inputs.read(), "inputs");
  const std::span<const double> weights = all_finite(tables.weights.read(), "weights");
  const std::span<const double> parts = all_finite(tables.amplitudes.read(), "amplitudes");
  std::vector<double> table(rows * width());
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span<double> own = std::span(table).subspan(row * width(), width());
    const std::size_t group = row / tables.rows_in_group;
    for (std::size_t k = 0; k < inputs_.size(); ++k) own[inputs_[k]] = inputs[(row * inputs_.size()) + k];
    for (std::size_t k = 0; k < weights_.size(); ++k)
      own[weights_[k]] = weights[(group * weights_.size()) + k];
    std::ranges::copy(parts.subspan(row * parts_, parts_), own.last(parts_).begin());
  }
  return table;
}

void ArgumentColumns::write(std::span<const double> table, const ModelArguments& derivatives,
                            std::size_t rows, void* stream) const {
  const Tables tables = tables_of(derivatives, rows, stream);
  const std::span<double> inputs = tables.inputs.numbers();
  const std::span<double> weights = tables.weights.numbers();
  const std::span<double> parts = tables.amplitudes.numbers();
  std::ranges::fill(weights, 0.0);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span<const double> own = table.subspan(row * width(), width());
    const std::size_t group = row / tables.rows_in_group;
    for (std::size_t k = 0; k < inputs_.size(); ++k) inputs[(row * inputs_.size()) + k] = own[inputs_[k]];
    for (std::size_t k = 0; k < weights_.size(); ++k)
      weights[(group * weights_.size()) + k] += own[weights_[k]];
    std::ranges::copy(own.last(parts_), parts.subspan(row * parts_).begin());
  }
  for (const HostTable* each : {&tables.inputs, &tables.weights, &tables.amplitudes}) each->write();
}

std::span<const double> all_finite(std::span<const double> numbers, std::string_view table) {
  const auto bad = std::ranges::find_if(numbers, [](double number) { return !std::isfinite(number); });
  if (bad == numbers.end()) return numbers;
  throw Error(ErrorKind::invalid_input, fmt::format("the {} must be finite, but hold {}", table, *bad));
}

}  // namespace ketwarp::detail
