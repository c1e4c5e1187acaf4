// Between a model's three arguments and the one table that its evaluator takes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/model.hpp>

namespace ketwarp::detail {

// A row has the circuit's parameters, then the parts of any amplitudes.
class ArgumentColumns {
 public:
  // Throws for an input that the circuit lacks.
  ArgumentColumns(const Circuit& circuit, const ModelSignature& signature);

  [[nodiscard]] const std::vector<std::string>& weight_names() const { return weight_names_; }
  [[nodiscard]] std::size_t parts() const { return parts_; }
  [[nodiscard]] std::size_t width() const { return inputs_.size() + weights_.size() + parts_; }
  [[nodiscard]] const std::vector<std::size_t>& inputs() const { return inputs_; }

  // Throws for a wrong shape.
  void check(const ModelArguments& arguments, std::size_t rows) const;
  // Also for a number that is not finite.
  [[nodiscard]] std::vector<double> read(const ModelArguments& arguments, std::size_t rows,
                                         void* stream) const;
  // A weight gets the sum over the rows that share it.
  void write(std::span<const double> table, const ModelArguments& derivatives, std::size_t rows,
             void* stream) const;

 private:
  struct Tables;
  [[nodiscard]] Tables tables_of(const ModelArguments& arguments, std::size_t rows, void* stream) const;

  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> weights_;
  std::vector<std::string> weight_names_;
  std::size_t parts_ = 0;
};

// Throws, naming the table, unless all are finite.
std::span<const double> all_finite(std::span<const double> numbers, std::string_view table);

}  // namespace ketwarp::detail
