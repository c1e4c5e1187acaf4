#include "simulator/lowering/steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "kernels/sweep.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

FixedGate matrix_of(const PauliRotation& rotation) {
  FixedGate gate = {.targets = positions_in(rotation.x | rotation.z), .controls = rotation.controls};
  const std::size_t order = bit(static_cast<int>(gate.targets.size()));
  gate.matrix.resize(order * order);
  const Sweep pauli = {
      .x = rotation.x, .z = rotation.z, .y_count = static_cast<u32>(std::popcount(rotation.x & rotation.z))};
  const double half = rotation.angle.factor / 2;
  for (std::size_t row = 0; row < order; ++row) {
    const u64 index = spread_over(gate.targets, row);
    const Complex<double> entry = pauli_image<double>(pauli, index, {0, -std::sin(half)});
    for (std::size_t column = 0; column < order; ++column) {
      if (spread_over(gate.targets, column) == (index ^ rotation.x))
        gate.matrix[(row * order) + column] = {entry.re, entry.im};
    }
    gate.matrix[row * (order + 1)] += std::cos(half);
  }
  return gate;
}

// Makes the lowest control the last target.
void fold_control(FixedGate& gate) {
  const u64 control = lowest_bit(gate.controls.qubits());
  const std::size_t order = bit(static_cast<int>(gate.targets.size()));
  const std::size_t corner = (gate.controls.ones & control) != 0 ? order : 0;
  Matrix folded = Matrix::identity(2 * order);
  for (std::size_t i = 0; i < gate.matrix.size(); ++i)
    folded(corner + (i / order), corner + (i % order)) = gate.matrix[i];
  gate.matrix = std::move(folded.entries);
  gate.targets.push_back(std::countr_zero(control));
  gate.controls = {gate.controls.ones & ~control, gate.controls.zeros & ~control};
}

}  // namespace

u64 spread_over(const std::vector<int>& targets, std::size_t index) {
  u64 qubits = 0;
  for (std::size_t k = 0; k < targets.size(); ++k) qubits |= ((index >> k) & 1) << targets[k];
  return qubits;
}

ShotStep gate_step(Primitive gate) {
  ShotStep step;
  if (const auto* fixed = std::get_if<FixedGate>(&gate)) {
    const std::size_t order = bit(static_cast<int>(fixed->targets.size()));
    std::size_t flips = 0;
    for (std::size_t i = 0; i < fixed->matrix.size(); ++i) {
      if (fixed->matrix[i] != 0.0) flips |= (i / order) ^ (i % order);
    }
    step.qubits = spread_over(fixed->targets, order - 1) | fixed->controls.qubits();
    step.mixes = spread_over(fixed->targets, flips);
  } else {
    const auto& rotation = std::get<PauliRotation>(gate);
    step.qubits = rotation.x | rotation.z | rotation.controls.qubits();
    step.mixes = rotation.x;
  }
  step.gate = std::move(gate);
  return step;
}

ShotStep channel_step(std::shared_ptr<const Unravelling> channel, std::span<const int> qubits) {
  const BitPair targets = {qubits.front(), qubits.size() == 2 ? qubits.back() : BitPair::kNone};
  return {.kind = ShotStep::Kind::channel,
          .qubits = targets.mask(),
          .mixes = channel->is_diagonal() ? 0 : targets.mask(),
          .targets = targets,
          .channel = std::move(channel)};
}

ShotStep reset_step(int qubit) {
  return {.kind = ShotStep::Kind::reset, .qubits = bit(qubit), .mixes = bit(qubit), .targets = {qubit}};
}

Primitive with_angles(Primitive gate, std::span<const double> angles) {
  auto* rotation = std::get_if<PauliRotation>(&gate);
  if (rotation != nullptr && !rotation->angle.is_constant())
    rotation->angle = {.factor = rotation->angle.factor * angles[rotation->angle.slot]};
  return gate;
}

Primitive as_small_matrix(Primitive gate) {
  if (const auto* rotation = std::get_if<PauliRotation>(&gate)) {
    if (rotation->is_excitation() || std::popcount(rotation->x | rotation->z) > 2) return gate;
    gate = matrix_of(*rotation);
  }
  auto& fixed = std::get<FixedGate>(gate);
  const bool fits = fixed.targets.size() + std::popcount(fixed.controls.qubits()) <= 2;
  while (fixed.controls.qubits() != 0 && (fits || fixed.targets.empty())) fold_control(fixed);
  return gate;
}

Segment adjoint_of(Segment segment) {
  std::ranges::reverse(segment);
  for (Primitive& primitive : segment) {
    if (auto* gate = std::get_if<FixedGate>(&primitive)) {
      gate->matrix = adjoint(Matrix{std::size_t{1} << gate->targets.size(), std::move(gate->matrix)}).entries;
    } else {
      std::get<PauliRotation>(primitive).angle.factor *= -1;
    }
  }
  return segment;
}

}  // namespace ketwarp::detail
