#include "simulator/reductions/standard_order.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/random.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

struct Seat {
  int place = 0;  // in the cone
  u64 role = 0;
};

struct Node {
  std::size_t step = 0;
  std::size_t level = 0;  // The steps of a level commute.
  std::vector<Seat> operands = {};
};

// The same for qubits that a step treats alike.
u64 role_of(const ShotStep& step, int qubit) {
  if (step.channel) return step.targets.first == qubit ? 1 : 2;
  const Controls controls = std::visit([](const auto& gate) { return gate.controls; }, step.gate);
  u64 role = 0;
  for (const u64 mask : {controls.ones, controls.zeros, step.mixes})
    role = (2 * role) + (has_bit(mask, qubit) ? 1 : 0);
  if (const auto* rotation = std::get_if<PauliRotation>(&step.gate))
    return split_mix(role, has_bit(rotation->z, qubit) ? 1 : 0);
  const std::vector<int>& targets = std::get<FixedGate>(step.gate).targets;
  return split_mix(role, 2 + (std::ranges::find(targets, qubit) - targets.begin()));
}

// Each step goes as early as it can: after all on its qubits but the last run that it commutes with.
std::vector<Node> nodes_of(const Region& cone, const WideCircuit& circuit, const LightCones& cones) {
  struct Run {
    Letters letters = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  std::vector<Run> runs(cone.qubits.size());
  std::vector<Node> nodes;
  nodes.reserve(cone.steps.size());
  for (const std::size_t index : cone.steps) {
    const WideStep& step = circuit.steps[index];
    Node& node = nodes.emplace_back(Node{index});
    for (int k = 0; k < std::ssize(step.qubits); ++k) {
      const auto place =
          static_cast<int>(std::ranges::find(cone.qubits, step.qubits[k]) - cone.qubits.begin());
      node.operands.push_back({place, role_of(step.local, k)});
      const Letters letters = cones.commuting(index)[k];
      Run& run = runs[place];
      if (letters == 0 || letters != run.letters) run = {letters, run.end, run.end};
      node.level = std::max(node.level, run.begin);
    }
    for (const Seat& operand : node.operands)
      runs[operand.place].end = std::max(runs[operand.place].end, node.level + 1);
  }
  return nodes;
}

// The least colour that several qubits have.
std::optional<u64> first_tie(std::vector<u64> colours, std::size_t& distinct) {
  std::ranges::sort(colours);
  const auto tie = std::ranges::adjacent_find(colours);
  const std::optional<u64> found = tie == colours.end() ? std::nullopt : std::optional(*tie);
  distinct = std::ranges::unique(colours).begin() - colours.begin();
  return found;
}

// Colour refinement: a qubit takes on the colours around it. Where that tells no more apart, one is picked.
void tell_apart(std::vector<u64>& colours, std::span<const Node> nodes) {
  std::size_t distinct = 0;
  for (std::size_t before = 0; const std::optional<u64> tie = first_tie(colours, distinct);
       before = distinct) {
    if (distinct == before) *std::ranges::find(colours, *tie) = split_mix(*tie, distinct);
    std::vector<u64> next = colours;
    for (const Node& node : nodes) {
      u64 around = node.level;
      for (const auto& [place, role] : node.operands) around += split_mix(colours[place], role);
      for (const auto& [place, role] : node.operands) next[place] += split_mix(around, role);
    }
    colours = std::move(next);
  }
}

}  // namespace

Region in_standard_order(const Region& cone, const PauliString& term, const WideCircuit& circuit,
                         const LightCones& cones) {
  const std::vector<Node> nodes = nodes_of(cone, circuit, cones);
  std::vector<u64> colours(cone.qubits.size());
  std::ranges::transform(cone.qubits, colours.begin(),
                         [&](int qubit) { return split_mix(term.letter_on(qubit), 0); });
  tell_apart(colours, nodes);

  Region ordered = cone;
  std::vector<int> ranks(colours.size());
  for (std::size_t place = 0; place < colours.size(); ++place) {
    ranks[place] =
        static_cast<int>(std::ranges::count_if(colours, [&](u64 other) { return other < colours[place]; }));
    ordered.qubits[ranks[place]] = cone.qubits[place];
  }
  std::vector<std::tuple<std::size_t, u64, std::size_t>> keys;
  keys.reserve(nodes.size());
  for (const Node& node : nodes) {
    u64 qubits = 0;
    for (const Seat& operand : node.operands) qubits |= bit(ranks[operand.place]);
    keys.emplace_back(node.level, qubits, node.step);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, ordered.steps.begin(), [](const auto& key) { return std::get<2>(key); });
  return ordered;
}

}  // namespace ketwarp::detail
