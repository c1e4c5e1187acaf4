// From a circuit's tree to the primitives that the planner knows.
#pragma once

#include <cstddef>
#include <cstdint>

#include <ketwarp/circuit.hpp>

#include "simulator/lowering/angle_program.hpp"
#include "simulator/lowering/segment.hpp"

namespace ketwarp::detail {

struct CallSink;
struct Operation;

struct LoweredCircuit {
  int qubits = 0;
  std::uint64_t gate_count = 0;  // After gate definitions, broadcasts and loops are expanded.
  Segment segment;
  AngleProgram angles;
  // Qubits that the circuit resets before it uses them. The segment leaves those resets out, which is
  // right only for a state in which these qubits are 0.
  std::uint64_t reset_qubits = 0;
};

// The global phase is exact, and final measurements are left out. Throws ErrorKind::out_of_memory for more
// than kMaxLoweredQubits qubits.
[[nodiscard]] LoweredCircuit lower(const Circuit& circuit);
// The same, for noise to be attached: whenever `calls` hears of something, the segment has `length`
// primitives.
[[nodiscard]] LoweredCircuit lower(const Circuit& circuit, const CallSink& calls, std::size_t& length);

// One operation of `tree`, whose angles are constants.
[[nodiscard]] Segment lower_constant(const CircuitTree& tree, const Operation& operation);

}  // namespace ketwarp::detail
