// A function of the basis state, as a table that is built and kept on a device.
#pragma once

#include <cmath>
#include <memory>
#include <span>

#include "kernels/backend.hpp"

namespace ketwarp::detail {

KW_INLINE double cost_at(u64 index, const SignedTerm* terms, u64 count) {
  double cost = 0;
  for (u64 t = 0; t < count; ++t)
    cost += has_odd_parity(index & terms[t].signs) ? -terms[t].coefficient : terms[t].coefficient;
  return cost;
}

// What a threshold divides. The tail is the indices that cost no more than it.
struct CostSplit {
  double chance = 0;              // of the tail
  double shortfall = 0;           // the mean of min(cost - threshold, 0)
  double highest_in = -HUGE_VAL;  // of the costs in the tail, whatever their chance
  double lowest_out = HUGE_VAL;
  u64 first_in = ~u64{0};  // the lowest index

  KW_INLINE void add(u64 index, double cost, double weight, double threshold) {
    if (cost > threshold) {
      merge({0, 0, -HUGE_VAL, cost, ~u64{0}});
    } else {
      merge({weight, weight * (cost - threshold), cost, HUGE_VAL, index});
    }
  }

  KW_INLINE void merge(const CostSplit& other) {
    chance += other.chance;
    shortfall += other.shortfall;
    highest_in = other.highest_in > highest_in ? other.highest_in : highest_in;
    lowest_out = other.lowest_out < lowest_out ? other.lowest_out : lowest_out;
    first_in = other.first_in < first_in ? other.first_in : first_in;
  }
};

template <class Real>
KW_INLINE Complex<Real> weighed_by_shortfall(Complex<Real> amplitude, double cost, double threshold) {
  const auto weight = static_cast<Real>(cost < threshold ? cost - threshold : 0);
  return {weight * amplitude.re, weight * amplitude.im};
}

// Works on the first member of a batch. Indices are those of storage. It must not outlive its back end.
class DiagonalCost {
 public:
  virtual ~DiagonalCost() = default;

  // Reads the state and the table once. The threshold is finite.
  [[nodiscard]] virtual CostSplit split(const Amplitudes& state, double threshold) = 0;
  // Queues the writing of min(cost - threshold, 0) psi directly after psi.
  virtual void write_shortfall(const Amplitudes& state, double threshold) = 0;
};

[[nodiscard]] inline u64 diagonal_cost_bytes(int qubits) { return sizeof(double) << qubits; }

// For the back ends' load_diagonal_cost().
class Queue;
[[nodiscard]] std::unique_ptr<DiagonalCost> make_cpu_diagonal_cost(const DeviceBackend& backend,
                                                                   std::span<const SignedTerm> terms,
                                                                   int qubits);
[[nodiscard]] std::unique_ptr<DiagonalCost> make_gpu_diagonal_cost(const Queue& queue, DType dtype,
                                                                   std::span<const SignedTerm> terms,
                                                                   int qubits);

}  // namespace ketwarp::detail
