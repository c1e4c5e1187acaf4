#include "simulator/planner/swaps.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {

std::vector<WireOperation> phases_of(const std::array<std::complex<double>, 4>& diagonal, u64 low, u64 high) {
  const auto& [none, on_low, on_high, on_both] = diagonal;
  std::vector<WireOperation> phases;
  for (const auto& [ones, phase] : {std::pair(low, on_low / none), std::pair(high, on_high / none),
                                    std::pair(low | high, (on_both * none) / (on_low * on_high))}) {
    if (phase != 1.0) phases.push_back({.controls = {ones}, .turn = constant_turn(phase)});
  }
  return phases;
}

bool is_swap_with_phases(const Matrix4& matrix) {
  return std::ranges::count(matrix, 0.0) == 12 && matrix[0] * matrix[6] * matrix[9] * matrix[15] != 0.0;
}

void rename_swaps(OperationList& list) {
  const auto is_renaming = [&](const WireOperation& operation) {
    if (operation.kind != WireOperation::Kind::matrix || operation.reads() != 0) return false;
    const FixedGate& gate = list.matrices[operation.matrix];
    return gate.unitary && gate.targets.size() == 2 && is_swap_with_phases(entries_of(gate));
  };
  if (std::ranges::none_of(list.operations, is_renaming)) return;

  Layout names = Layout::natural(list.exit_wires.qubits);
  std::complex<double> global = 1;
  for (WireOperation operation : std::exchange(list.operations, {})) {
    if (is_renaming(operation)) {
      const FixedGate& gate = list.matrices[operation.matrix];
      u8& first = names.position[gate.targets[0]];
      u8& second = names.position[gate.targets[1]];
      const auto& m = gate.matrix;
      global *= m[0];
      for (const WireOperation& phase : phases_of({m[0], m[9], m[6], m[15]}, bit(first), bit(second)))
        list.operations.push_back(phase);
      std::swap(first, second);
      continue;
    }
    for (u64* wires :
         {&operation.mixes, &operation.parity, &operation.controls.ones, &operation.controls.zeros})
      *wires = names.to_stored(*wires);
    if (operation.kind == WireOperation::Kind::matrix) {
      FixedGate& gate = list.matrices[operation.matrix];
      for (int& target : gate.targets) target = names.position[target];
      gate.controls = operation.controls;
    }
    list.operations.push_back(operation);
  }
  if (global != 1.0) list.global_phase.push_back(constant_turn(global));
  for (u8& wire : std::span(list.exit_wires.position).first(list.exit_wires.qubits))
    wire = names.position[wire];
}

}  // namespace ketwarp::detail
