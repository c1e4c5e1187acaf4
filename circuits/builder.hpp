// Checked additions to a tree, shared by Circuit's methods and the JSON reader.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "circuits/tree.hpp"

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

// That they are qubits of the circuit, and all different. `user` is what they are given to.
void check_qubits(const CircuitTree& tree, const std::vector<Operand>& qubits, std::string_view user);
void check_qubit_count(const SourceSet& sources, std::int64_t qubits, Position position = {});

}  // namespace ketwarp::detail
