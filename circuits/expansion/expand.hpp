// Unfolds a circuit's definitions, loops, broadcasts and modifiers into a straight line of operations.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/angles/angle_graph.hpp"
#include "circuits/gates/gate_table.hpp"
#include "circuits/tree.hpp"

namespace ketwarp::detail {

struct Control {
  int qubit = 0;
  bool value = true;
};

// A gate of the table, a matrix, or else a Pauli rotation. It is valid only during the sink's call.
struct Operation {
  const GateInfo* gate = nullptr;
  const Matrix* matrix = nullptr;
  std::string_view paulis = {};  // I, X, Y or Z for each target.
  std::span<const Value> angles = {};
  std::span<const int> targets = {};
  std::span<const Control> controls = {};  // A table gate's own are among them.
  bool inverse = false;

  [[nodiscard]] bool is_pauli_rotation() const { return gate == nullptr && matrix == nullptr; }
  [[nodiscard]] bool is_constant() const;
  // On the targets, and inverted if asked. For a constant operation that is not a Pauli rotation.
  [[nodiscard]] Matrix constant_matrix() const;
};

using OperationSink = std::function<void(const Operation&)>;

struct Expansion {
  std::uint64_t gate_count = 0;
  std::vector<Measurement> measurements;  // The last into each bit, in order of bits.
  std::vector<int> reset_qubits;          // Reset before any use; the sink hears nothing of it.
  std::vector<Position> truncations;      // Integer divisions that dropped a remainder from an angle.
};

// Angles that depend on parameters become nodes of `angles`. Throws at the first thing that is wrong, that
// passes a limit, or that leaves the circuit without a single final state.
Expansion expand(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink);

// The same checks, with the operations dropped.
Expansion check(const CircuitTree& tree);

}  // namespace ketwarp::detail
