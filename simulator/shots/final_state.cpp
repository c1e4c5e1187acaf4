#include "simulator/shots/final_state.hpp"

#include <algorithm>

#include <ketwarp/shots.hpp>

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

// Most long files are, which spares them an expansion.
bool is_gates_then_measurements(const Block& body) {
  return std::all_of(std::ranges::find_if_not(body, is_plain_gate), body.end(), is_plain_measurement);
}

}  // namespace

Expansion detail::outline_of(const Circuit& circuit) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  AngleGraph angles(tree.sources, tree.parameter_names);
  return expand(tree, angles, [](const Operation& /*dropped*/) {},
                {.channel = [](const ChannelCall& /*dropped*/) {}});
}

bool has_channels(const Circuit& circuit, const NoiseModel& noise) {
  return !noise.channels.empty() || CircuitAccess::tree(circuit).has_channels();
}

bool has_final_state(const Circuit& circuit, const ShotRequest& request) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  if (!request.noise.empty() || tree.has_channels()) return false;
  if (is_gates_then_measurements(tree.body)) return true;
  return !is_dynamic(circuit) && (!request.initial_state || outline_of(circuit).reset_qubits.empty());
}

}  // namespace ketwarp
