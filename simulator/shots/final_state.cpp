#include <algorithm>
#include <span>

#include <ketwarp/shots.hpp>

#include "circuits/expansion/outline.hpp"

namespace ketwarp {
namespace {

using namespace detail;

bool is_plain_gate(const Statement& statement) {
  const auto* call = std::get_if<GateCall>(&statement.action);
  return call != nullptr && call->callee.kind != Callee::Kind::definition && call->modifiers.empty() &&
         std::ranges::all_of(call->operands,
                             [](const Operand& operand) { return operand.selection.items.empty(); });
}

bool is_plain_measurement(const Statement& statement) {
  const auto* measure = std::get_if<Measure>(&statement.action);
  return measure != nullptr && measure->variable.empty() &&
         std::ranges::all_of(measure->operands,
                             [](const Operand& operand) { return operand.selection.items.empty(); });
}

bool measures_each_qubit_once(const CircuitTree& tree, std::span<const Statement> measurements) {
  std::vector<bool> measured(tree.qubits);
  for (const Statement& statement : measurements) {
    const Operand& qubits = std::get<Measure>(statement.action).operands.front();
    std::span<const int> wires(&qubits.index, 1);
    if (qubits.list != Operand::kNoList) wires = tree.wire_lists[qubits.list].wires;
    if (qubits.list != Operand::kNoList && qubits.is_single()) wires = wires.subspan(qubits.index, 1);
    for (const int qubit : wires) {
      if (measured[qubit]) return false;
      measured[qubit] = true;
    }
  }
  return true;
}

// Most long files are, which spares them an expansion. An angle with a parameter might hide a decision.
bool is_gates_then_measurements(const CircuitTree& tree) {
  const std::span<const Statement> rest(std::ranges::find_if_not(tree.body, is_plain_gate), tree.body.end());
  return tree.parameter_names.empty() && std::ranges::all_of(rest, is_plain_measurement) &&
         measures_each_qubit_once(tree, rest);
}

}  // namespace

bool has_channels(const Circuit& circuit, const NoiseModel& noise) {
  return !noise.channels.empty() || CircuitAccess::tree(circuit).has_channels();
}

bool has_final_state(const Circuit& circuit, const ShotRequest& request) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  if (!request.noise.empty() || tree.has_channels()) return false;
  if (is_gates_then_measurements(tree)) return true;
  return !is_dynamic(circuit) && (!request.initial_state || outline_of(tree).reset_qubits.empty());
}

}  // namespace ketwarp
