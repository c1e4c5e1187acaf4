#include "circuits/passes/flat_circuit.hpp"

#include <map>

#include <fmt/core.h>

#include "circuits/expansion/outline.hpp"
#include "circuits/noise/noise_rules.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {

FlatCircuit::FlatCircuit(const Circuit& circuit, const NoiseModel* noise)
    : qubits_(circuit.qubits()), graph_(CircuitAccess::tree(circuit).sources, circuit.parameter_names()) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  steps_.reserve(tree.body.size());
  targets_.reserve(tree.body.size());
  values_.reserve(tree.body.size());
  if (noise != nullptr) {
    expand_with_noise(tree, *noise);
  } else {
    reset_qubits_ = expand(tree, graph_, [this](const Operation& gate) { add_gate(gate); }).reset_qubits;
  }
}

void FlatCircuit::expand_with_noise(const CircuitTree& tree, const NoiseModel& noise) {
  NoiseRules rules(noise, tree);
  for (const GateNoise& each : noise.channels) channels_.push_back(kraus_of(each.channel));
  const auto follow = [&](const FinishedCall& call) {
    rules.follow(call, [this](std::size_t channel, std::span<const int> qubits) {
      add_step({.channel = static_cast<int>(channel)}, qubits);
    });
  };
  std::map<const Matrix*, int> own_channels;  // by their place in the tree
  const auto add_own = [&](const ChannelCall& call) {
    const auto [found, is_new] = own_channels.try_emplace(call.kraus.data(), channels_.size());
    if (is_new) channels_.emplace_back(call.kraus.begin(), call.kraus.end());
    add_step({.channel = found->second}, call.qubits);
  };
  // Such resets come before any use of their qubits.
  reset_qubits_ = outline_of(tree).reset_qubits;
  for (const int& qubit : reset_qubits_) follow({.name = "reset", .qubits = {&qubit, 1}});
  expand(tree, graph_, [this](const Operation& gate) { add_gate(gate); },
         {.after_call = follow, .channel = add_own});
  warnings_ = rules.warnings();
}

void FlatCircuit::add_gate(const Operation& operation) {
  Step step = {.gate = operation.gate, .inverse = operation.inverse};
  if (operation.matrix != nullptr) {
    step.matrix = static_cast<int>(matrices_.size());
    matrices_.push_back(*operation.matrix);
  }
  controls_.insert(controls_.end(), operation.controls.begin(), operation.controls.end());
  values_.insert(values_.end(), operation.angles.begin(), operation.angles.end());
  letters_.insert(letters_.end(), operation.paulis.begin(), operation.paulis.end());
  add_step(step, operation.targets);
  ++gate_count_;
}

void FlatCircuit::add_step(Step step, std::span<const int> targets) {
  targets_.insert(targets_.end(), targets.begin(), targets.end());
  step.ends = {targets_.size(), controls_.size(), values_.size(), letters_.size()};
  steps_.push_back(step);
  // Plans grow by small allocations, which Linux grants until it kills the process.
  constexpr std::size_t kBetweenChecks = 1 << 17;
  constexpr double kUsualBytesForEach = 400;
  if (steps_.size() % kBetweenChecks != 0) return;
  require_host_memory(kUsualBytesForEach * static_cast<double>(steps_.size()),
                      fmt::format("the plans for the first {} gates", steps_.size()));
}

void FlatCircuit::renumber(std::span<const int> places, int qubits) {
  qubits_ = qubits;
  for (int& qubit : targets_) qubit = places[qubit];
  for (Control& control : controls_) control.qubit = places[control.qubit];
  for (int& qubit : reset_qubits_) qubit = places[qubit];
  std::erase_if(reset_qubits_, [](int qubit) { return qubit < 0; });
}

}  // namespace ketwarp::detail
