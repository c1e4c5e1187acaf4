#include "simulator/reductions/light_cones.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <utility>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {

void add_letters(Support& support, const PauliString& string) {
  for (const auto& [qubit, letter] : string.factors()) support[qubit] |= letters_of(letter);
}

LightCones::LightCones(const WideCircuit& circuit) : circuit_(circuit), wires_(circuit.qubits), starts_(1) {
  for (std::size_t index = 0; index < circuit.steps.size(); ++index) {
    const WideStep& step = circuit.steps[index];
    for (int k = 0; k < std::ssize(step.qubits); ++k) {
      earlier_.push_back(std::exchange(wires_[step.qubits[k]].last_step, index));
      commuting_.push_back(step.local.channel || step.opaque ? 0 : commuting_letters(step.local.gate, k));
    }
    starts_.push_back(earlier_.size());
  }
}

bool LightCones::passes(std::span<const int> qubits, const OpaqueStep& step) {
  if (std::ranges::all_of(qubits.first(step.changed), [&](int qubit) { return wires_[qubit].letters == 0; }))
    return false;
  // If the qubit matters afterwards, so does any noise that follows the measurement.
  const bool is_final = step.is_one_measurement && wires_[qubits.front()].letters == 0;
  for (const int qubit : qubits) wires_[qubit].letters = is_final ? kLetterZ : kAllLetters;
  return true;
}

bool LightCones::passes(std::size_t step) {
  const auto& [qubits, local, opaque] = circuit_.steps[step];
  if (opaque) return passes(qubits, *opaque);
  // A channel's matrices may have its two qubits in the other order.
  const std::size_t swap = local.channel ? local.targets.first : 0;
  std::array<Letters, kMaxLoweredQubits> all{};
  const std::span<Letters> letters = std::span(all).first(qubits.size());
  for (std::size_t k = 0; k < qubits.size(); ++k) letters[k] = wires_[qubits[k ^ swap]].letters;
  const bool matters =
      local.channel
          ? transfers_.try_emplace(local.channel.get(), local.channel->kraus()).first->second.passes(letters)
          : passes_gate(commuting(step), letters);
  for (std::size_t k = 0; k < qubits.size(); ++k) wires_[qubits[k ^ swap]].letters = letters[k];
  return matters;
}

int LightCones::root_of(int qubit) {
  if (wires_[qubit].parent == kOutside) wires_[qubit].parent = inside_.emplace_back(qubit);
  while (wires_[qubit].parent != qubit) qubit = wires_[qubit].parent = wires_[wires_[qubit].parent].parent;
  return qubit;
}

std::vector<Region> LightCones::of(const Support& support) {
  poll_progress();
  std::priority_queue<std::size_t> waiting;
  for (const auto& [qubit, letters] : support) {
    Wire& wire = wires_[root_of(qubit)];
    wire.letters = letters;
    wire.is_followed = true;
    if (wire.last_step != kNoStep) waiting.push(wire.last_step);
  }
  std::vector<std::size_t> kept;
  while (!waiting.empty()) {
    const std::size_t step = waiting.top();
    while (!waiting.empty() && waiting.top() == step) waiting.pop();
    const std::vector<int>& qubits = circuit_.steps[step].qubits;
    const bool is_kept = passes(step);
    if (is_kept) kept.push_back(step);
    for (std::size_t k = 0; k < qubits.size(); ++k) {
      if (is_kept) {
        const int root = root_of(qubits.front());
        wires_[root_of(qubits[k])].parent = root;
      }
      // A channel may need a qubit whose state does not matter. Its past then stays out.
      Wire& wire = wires_[qubits[k]];
      wire.is_followed = wire.is_followed || wire.letters != 0;
      if (const std::size_t next = earlier_[starts_[step] + k]; wire.is_followed && next != kNoStep)
        waiting.push(next);
    }
  }
  std::ranges::reverse(kept);
  return take_regions(kept);
}

std::vector<Region> LightCones::take_regions(std::span<const std::size_t> steps) {
  std::ranges::sort(inside_);
  std::vector<Region> regions;
  std::map<int, std::size_t> of_root;
  for (const int qubit : inside_) {
    const auto [found, is_new] = of_root.try_emplace(root_of(qubit), regions.size());
    if (is_new) regions.emplace_back();
    regions[found->second].qubits.push_back(qubit);
  }
  for (const std::size_t step : steps)
    regions[of_root.at(root_of(circuit_.steps[step].qubits.front()))].steps.push_back(step);
  for (const int qubit : std::exchange(inside_, {})) wires_[qubit] = {.last_step = wires_[qubit].last_step};
  return regions;
}

}  // namespace ketwarp::detail
