// What stands behind a Batch: values and derivatives at rows of parameters, by one method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/objective.hpp>

#include "kernels/random.hpp"

namespace ketwarp::detail {

template <class Table>
[[nodiscard]] auto row_of(Table& table, std::size_t row, std::size_t width) {
  return std::span(table).subspan(row * width, width);
}

// The tables of one call, with the shapes that Batch documents, already checked.
struct Evaluation {
  enum class Derivatives : std::uint8_t { none, jacobians, products };

  std::size_t rows = 0;
  std::span<const double> points;
  std::span<double> values;
  std::span<double> standard_errors = {};  // may be empty; otherwise 0 beforehand
  Derivatives wanted = Derivatives::none;
  std::span<const double> weights = {};
  std::span<double> derivatives = {};
  // Random numbers depend only on the seed and on the row's number, which counts from `first_row`.
  std::uint64_t seed = 0;
  std::uint64_t first_row = 0;

  [[nodiscard]] std::size_t parameters() const { return points.size() / rows; }
  [[nodiscard]] std::size_t observables() const { return values.size() / rows; }
  [[nodiscard]] std::span<const double> point(std::size_t row) const {
    return points.subspan(row * parameters(), parameters());
  }
  [[nodiscard]] std::uint64_t seed_of(std::size_t row) const {
    return split_mix(split_mix(seed, 0), first_row + row);
  }
  void set(std::size_t row, std::size_t observable, const Estimate& estimate) const {
    values[(row * observables()) + observable] = estimate.value;
    if (!standard_errors.empty())
      standard_errors[(row * observables()) + observable] = estimate.standard_error;
  }
  // The gradients of a row: one for each observable, or one for their weighted sum.
  [[nodiscard]] std::size_t gradients_per_row() const {
    if (wanted == Derivatives::none) return 0;
    return wanted == Derivatives::jacobians ? observables() : 1;
  }
  [[nodiscard]] std::span<double> gradient(std::size_t row, std::size_t which) const {
    const std::size_t length = derivatives.size() / rows / gradients_per_row();
    return derivatives.subspan(((row * gradients_per_row()) + which) * length, length);
  }
  // Of an observable, in that gradient.
  [[nodiscard]] double weight(std::size_t row, std::size_t which, std::size_t observable) const {
    if (wanted == Derivatives::products) return weights[(row * observables()) + observable];
    return which == observable ? 1 : 0;
  }
};

class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // At least one row. Derivatives only if it was made for them.
  virtual void evaluate(const Evaluation& evaluation) = 0;
  virtual void reseed(std::uint64_t /*seed*/) {}
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

}  // namespace ketwarp::detail
