// The CPU's inner loops for shots, each chosen at run time for the processor at hand.
#pragma once

#include <array>
#include <span>

#include "kernels/shots/body.hpp"

namespace ketwarp::detail {

template <class Real>
void apply_plainly(const SmallGate& gate, std::span<Complex<Real>> state) {
  if (gate.targets.order() == 2) {
    for (u64 group = 0; group < state.size() / 2; ++group) apply_to_group<2>(gate, state.data(), group);
  } else {
    for (u64 group = 0; group < state.size() / 4; ++group) apply_to_group<4>(gate, state.data(), group);
  }
}

// The others take a state of at least one row, aligned to 64 bytes.
inline constexpr u64 kRowLength = 64;
using ColumnSums = std::array<double, kRowLength>;

void apply_small_gates(std::span<const SmallGate> gates, std::span<Complex<double>> state);
void apply_small_gates(std::span<const SmallGate> gates, std::span<Complex<float>> state);

// The probability of each column, over the rows in which (index & mask) == value.
[[nodiscard]] ColumnSums sum_columns(std::span<const Complex<double>> state, u64 mask, u64 value);
[[nodiscard]] ColumnSums sum_columns(std::span<const Complex<float>> state, u64 mask, u64 value);

}  // namespace ketwarp::detail
