#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "kernels/rows/row_program.hpp"
#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {

// It gives the state, unless it has observables or outcomes.
struct RowSignature {
  std::span<const std::size_t> inputs = {};  // these parameters; the others are weights
  bool takes_amplitudes = false;
  std::span<const PauliSum> observables = {};
  std::span<const int> outcomes = {};  // of these qubits
};

// Whether so many rows of such states are quicker on the chip than by the planner's passes. `options` names a
// back end.
[[nodiscard]] bool suits_rows(const Options& options, int qubits, std::size_t rows);

// Nothing for a circuit that is too large, or that has a matrix which is unitary only roughly.
[[nodiscard]] std::optional<RowProgram> plan_rows(const LoweredCircuit& circuit,
                                                  const RowSignature& signature);

// A program that gives these angles.
[[nodiscard]] RowProgram plan_angles(const AngleProgram& slots, std::span<const std::size_t> inputs,
                                     std::span<const Angle> angles);

// One whose inputs are so many values, and that gives these sums of their products.
struct RowProduct {
  double coefficient = 0;
  std::vector<u32> factors = {};
};
[[nodiscard]] RowProgram plan_sums(u32 values, std::span<const std::vector<RowProduct>> sums);

}  // namespace ketwarp::detail
