// From a flat circuit to the primitives that the planner knows. From here down, qubits are bits of a mask.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/passes/flat_circuit.hpp"
#include "simulator/lowering/angle_program.hpp"
#include "simulator/lowering/segment.hpp"
#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {

struct LoweredCircuit {
  int qubits = 0;
  std::uint64_t gate_count = 0;  // After gate definitions, broadcasts and loops are expanded.
  Segment segment = {};
  AngleProgram angles = {};
  // Qubits that the circuit resets before it uses them. The segment leaves those resets out, which is
  // right only for a state in which these qubits are 0.
  std::uint64_t reset_qubits = 0;
  // Channels, measurements and resets, each after so many primitives. A pure state's runner takes none.
  std::vector<std::pair<std::size_t, ShotStep>> events = {};
  // For the reference, which checks lowering too. Whatever rewrites the above drops it.
  std::shared_ptr<const Circuit> source = nullptr;
};

// Throws ErrorKind::out_of_memory for more than kMaxLoweredQubits qubits.
[[nodiscard]] LoweredCircuit lower(FlatCircuit circuit);
// Takes a step on qubits of its own, where k stands for `qubits[k]`.
using AddStep = std::function<void(std::span<const int> qubits, ShotStep step)>;
// 0, 1 and so on.
[[nodiscard]] std::span<const int> own_qubits(std::size_t count);
// For a circuit of any width. Returns the steps' angles; or nothing, if a gate has more than
// kMaxLoweredQubits operands.
[[nodiscard]] std::optional<AngleProgram> lower_each(FlatCircuit circuit, const AddStep& add);
// The gate that gives that primitive, such as "gate 7 (cx on qubits 2, 3)".
[[nodiscard]] std::string describe_gate(FlatCircuit circuit, std::size_t primitive);
// One operation of `tree`, whose angles are constants.
[[nodiscard]] Segment lower_constant(const CircuitTree& tree, const Operation& operation);
// The same at any width. False, if it has too many operands.
[[nodiscard]] bool lower_constant_apart(const CircuitTree& tree, const Operation& operation,
                                        const AddStep& add);

// The primitives and the events in one list, without global phases; and back.
[[nodiscard]] std::vector<ShotStep> steps_of(const LoweredCircuit& circuit);
[[nodiscard]] LoweredCircuit circuit_of(std::span<const ShotStep> steps, int qubits);

}  // namespace ketwarp::detail
