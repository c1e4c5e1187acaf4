#include "circuits/formats/writers/gate_lister.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "circuits/formats/writers/known_values.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostWaiting = 4096;

const GateInfo* common_gate(std::string_view name) { return &gate_table()[gate_index(name)]; }

}  // namespace

GateLister::GateLister(const CircuitTree& tree, const FormulaWriter& formulas, BoundParameters bound,
                       Listener& listener)
    : tree_(&tree),
      listener_(&listener),
      graph_(tree.sources, tree.parameter_names),
      angles_(graph_, formulas, bound) {
  waiting_.qubits = tree.qubits;
  waiting_.parameter_names = tree.parameter_names;
  waiting_.wire_lists = tree.wire_lists;
  waiting_.definitions = tree.definitions;
  waiting_.unitaries = tree.unitaries;
  waiting_.pauli_strings = tree.pauli_strings;
  waiting_.wide_integers = tree.wide_integers;
  waiting_.sources = tree.sources;
}

void GateLister::add(GateCall call, Position position) {
  if (!listener_->wants_calls()) {
    waiting_.body.push_back({.action = std::move(call), .position = position});
    if (waiting_.body.size() == kMostWaiting) expand_waiting();
    return;
  }
  const auto written = [&](const Formula& formula) {
    return angles_.write(evaluate_closed(*tree_, graph_, formula));
  };
  ListedCall listed = {.call = &call};
  for (const Formula& angle : call.angles) listed.angles.push_back(written(angle));
  for (const Modifier& modifier : call.modifiers) {
    if (modifier.kind == Modifier::Kind::power) listed.exponents.push_back(written(modifier.exponent));
  }
  for (const Operand& operand : call.operands) listed.qubits.push_back(operand.index);
  listener_->call(listed);
}

void GateLister::expand_waiting() {
  if (waiting_.body.empty()) return;
  expand(waiting_, graph_, [&](const Operation& operation) { list(operation); });
  waiting_.body.clear();
}

void GateLister::flush() {
  expand_waiting();
  if (phase_ != 0) listener_->gate({.gate = common_gate("gphase"), .angles = {{std::exchange(phase_, 0)}}});
}

void GateLister::list_expansion() {
  // The sink does not hear of resets, which come first.
  CallSink calls = {.channel = [](const ChannelCall& /*dropped*/) {}};
  const Expansion expansion = expand(*tree_, graph_, [](const Operation& /*dropped*/) {}, calls);
  for (const int qubit : expansion.reset_qubits) listener_->reset(qubit);
  calls.channel = [&](const ChannelCall& channel) { listener_->channel(channel, {}); };
  expand(*tree_, graph_, [&](const Operation& operation) { list(operation); }, calls);
  flush();
  for (const auto [qubit, bit] : expansion.measurements) listener_->measure(qubit, bit, {});
}

void GateLister::list_phase(const WrittenAngle& angle, std::span<const Control> controls) {
  if (!controls.empty() || !angle.is_constant()) {
    listener_->gate({.gate = common_gate("gphase"), .angles = {angle}, .controls = controls});
    return;
  }
  // A large phase would round away the others.
  const auto reduced = [](double phase) {
    return std::abs(phase) <= 2 * std::numbers::pi ? phase : std::atan2(std::sin(phase), std::cos(phase));
  };
  phase_ = reduced(phase_ + reduced(angle.weight));
}

void GateLister::list(const Operation& operation) {
  if (listener_->has_enough()) return;
  ListedGate gate = {.gate = operation.gate,
                     .matrix = operation.matrix,
                     .paulis = operation.paulis,
                     .targets = operation.targets,
                     .controls = operation.controls,
                     .inverse = operation.inverse};
  for (const Value& angle : operation.angles) gate.angles.push_back(angles_.write(angle));
  const double sign = gate.inverse ? -1 : 1;
  const GateInfo* info = gate.gate;
  if (info != nullptr && info->targets == 0) {
    list_phase(gate.angles[0].times(sign), gate.controls);
    return;
  }
  // Tools disagree about what these names mean, so each becomes a common gate and a phase.
  if (info != nullptr && info->dialect == Dialect::openqasm2) {
    gate.gate = common_gate(info->controls.empty() ? "rx" : "crx");
    gate.angles = {{.weight = std::numbers::pi / 2}};
  } else if (info != nullptr && info->dialect == Dialect::openqasm3) {
    gate.gate = common_gate(info->name);
    if (info->name == "U") {
      list_phase(gate.angles[0].times(sign / 2), gate.controls);
    } else {
      for (const WrittenAngle& angle : std::span(gate.angles).last(2))
        list_phase(angle.times(-sign / 2), gate.controls);
    }
  }
  listener_->gate(gate);
}

}  // namespace ketwarp::detail
