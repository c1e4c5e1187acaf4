// A lowered circuit of any width, on which the exact reductions work.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {

// A statement that only a shot can run. It may do anything to its first qubits, and reads the others. Any of
// them may stand for a classical value.
struct OpaqueStep {
  std::size_t number = 0;
  std::size_t changed = 0;
  bool is_one_measurement = false;  // of its first qubit
};

// A gate, a channel, or an opaque step. A global phase has no qubits.
struct WideStep {
  // Keeps only those of the qubits that the step touches.
  WideStep(std::span<const int> operands, ShotStep step);
  WideStep(std::vector<int> operands, OpaqueStep step) : qubits(std::move(operands)), opaque(step) {}

  // If it is one.
  [[nodiscard]] const FixedGate* fixed_gate() const {
    return !opaque && local.kind == ShotStep::Kind::gate ? std::get_if<FixedGate>(&local.gate) : nullptr;
  }
  // Whether it is an X, with any controls.
  [[nodiscard]] bool is_x() const {
    return fixed_gate() != nullptr && fixed_gate()->matrix == std::vector<HostComplex>{0, 1, 1, 0};
  }

  std::vector<int> qubits;
  ShotStep local;                    // Its qubit k is qubits[k].
  std::optional<OpaqueStep> opaque;  // in place of that
};

struct WideCircuit {
  int qubits = 0;
  std::vector<WideStep> steps = {};
  AngleProgram angles = {};
  // For each qubit that no step touches, the value that it has in the end.
  std::vector<std::optional<bool>> known = {};
};

// Nothing, if a gate has too many operands.
[[nodiscard]] std::optional<WideCircuit> widen(FlatCircuit circuit);

// Qubit k becomes places[k].
[[nodiscard]] ShotStep renumbered(ShotStep step, std::span<const int> places);

// Some steps of a circuit, and all their qubits.
struct Region {
  std::vector<int> qubits;
  std::vector<std::size_t> steps;
};

// Calls `visit` on each, on the qubits 0, 1 and so on, in the region's order. It has at most 64.
void for_each_step(const WideCircuit& circuit, const Region& region,
                   const std::function<void(ShotStep)>& visit);

}  // namespace ketwarp::detail
