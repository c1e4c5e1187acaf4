// A lowered circuit of any width, on which the exact reductions work.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {

// A gate or a channel. A global phase has no qubits.
struct WideStep {
  // Keeps only those of the qubits that the step touches.
  WideStep(std::span<const int> operands, ShotStep step);

  std::vector<int> qubits;
  ShotStep local;  // Its qubit k is qubits[k].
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
