#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// The terms of several observables that have only Z, as multiples of the distinct products.
class DiagonalTerms {
 public:
  DiagonalTerms() = default;
  explicit DiagonalTerms(std::span<const PauliSum> observables);

  // The qubits of each product.
  [[nodiscard]] const std::vector<u64>& masks() const { return masks_; }
  // About how many reads of a state they cost if each observable is measured by itself.
  [[nodiscard]] std::size_t reads_apart() const { return reads_apart_; }
  // An observable's part, from the value of each product.
  [[nodiscard]] double value(std::size_t observable, std::span<const double> products) const;

 private:
  struct Term {
    std::size_t product;
    double coefficient;
  };

  std::vector<u64> masks_;
  std::vector<std::vector<Term>> terms_;
  std::size_t reads_apart_ = 0;
};

// The other terms.
[[nodiscard]] PauliSum off_diagonal(const PauliSum& observable);

}  // namespace ketwarp::detail
