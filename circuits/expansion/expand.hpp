// Unfolds a circuit's definitions, loops, broadcasts and modifiers into a straight line of operations.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

struct Control {
  int qubit = 0;
  bool value = true;
};

// A gate of the table, a matrix, or else a Pauli rotation. It is valid only during the sink's call.
struct Operation {
  const GateInfo* gate = nullptr;
  const Matrix* matrix = nullptr;
  std::string_view paulis = {};  // I, X, Y or Z for each target, or the letters of a LadderString.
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

// A call of a gate whose operations the sink has all had. Noise models attach their channels to these.
struct FinishedCall {
  std::string_view name;        // As the table or the definition has it; also "unitary" and the like.
  std::span<const int> qubits;  // All its operands in the order written, the controls of modifiers first.
  bool controlled = false;      // By a modifier of its own.
};

// Noise that the circuit itself asks for. In each Kraus matrix, qubits[0] is the lowest bit of an index.
struct ChannelCall {
  std::span<const Matrix> kraus;
  std::span<const int> qubits;
};

// For noisy runs. Calls inside a definition that is controlled or raised to a power are not reported.
struct CallSink {
  std::function<void(const FinishedCall&)> after_call = nullptr;
  std::function<void(const ChannelCall&)> channel = nullptr;  // Without it, a channel is refused.
};

struct Expansion {
  std::uint64_t gate_count = 0;
  std::vector<Measurement> measurements = {};  // The last into each bit, in order of bits.
  std::vector<int> set_bits = {};              // Those that the program itself leaves at 1.
  std::vector<int> reset_qubits = {};          // Reset before any use; the sink hears nothing of it.
  std::vector<Position> truncations = {};      // Integer divisions that dropped a remainder from an angle.
};

// Angles that depend on parameters become nodes of `angles`. Throws at the first thing that is wrong, that
// passes a limit, or that leaves the circuit without a single final state.
Expansion expand(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink,
                 const CallSink& calls = {});

// Finds what faults it can without running shots, in a dynamic circuit too. Of the result, it sets only
// `truncations`.
Expansion check(const CircuitTree& tree);

}  // namespace ketwarp::detail
