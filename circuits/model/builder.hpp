// Checked additions to a tree, shared by Circuit's methods and the JSON reader.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// What every kind of gate is given. A position in each operand makes the messages point at it.
struct CallArguments {
  std::vector<Operand> qubits = {};
  std::vector<Formula> angles = {};
  std::vector<Operand> controls = {};
  std::vector<Operand> negative_controls = {};
  bool inverse = false;
  std::optional<Formula> power = {};
  Position position = {};
};

// None of these changes the tree if it throws.
void add_gate(CircuitTree& tree, std::string_view name, CallArguments arguments);
void add_unitary(CircuitTree& tree, std::vector<HostComplex> entries, CallArguments arguments);
void add_pauli_rotation(CircuitTree& tree, std::string_view paulis, CallArguments arguments);
// `letters` are those of a LadderString.
void add_excitation(CircuitTree& tree, std::string_view letters, CallArguments arguments);
void add_measurement(CircuitTree& tree, const Operand& qubit, const Operand& bit, Position position = {});
void add_reset(CircuitTree& tree, const Operand& qubit, Position position);
// Checks a matrix on so many qubits, and adds it to the tree's unitaries.
[[nodiscard]] Callee keep_unitary(CircuitTree& tree, std::vector<HostComplex> entries, std::size_t qubits,
                                  Position position);
// `kraus` must preserve the trace. qubits[0] is the lowest bit of its indices.
[[nodiscard]] Statement make_channel(CircuitTree& tree, std::vector<Matrix> kraus,
                                     std::vector<Operand> qubits, Position position);

// Removes the body's statements from the `first` on: a block is built by adding to the body, and then this.
[[nodiscard]] Block take_statements(CircuitTree& tree, std::size_t first);
// The caller keeps the nesting of blocks within kMaxSyntaxDepth.
void add_branch(CircuitTree& tree, Formula condition, Block body, Block otherwise, Position position = {});
void add_while(CircuitTree& tree, Formula condition, Block body, Position position = {});

// That they are qubits of the circuit, and all different. `user` is what they are given to.
void check_qubits(const CircuitTree& tree, const std::vector<Operand>& qubits, std::string_view user);
void check_qubit_count(const SourceSet& sources, std::int64_t qubits, Position position = {});

}  // namespace ketwarp::detail
