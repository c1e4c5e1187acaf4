#include "circuits/passes/idle_qubits.hpp"

#include <algorithm>
#include <iterator>

#include "circuits/expansion/dynamic/machine.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

void mark(std::vector<bool>& in_use, std::span<const int> qubits) {
  for (const int qubit : qubits) in_use[qubit] = true;
}

void mark(std::vector<bool>& in_use, const Operation& operation) {
  mark(in_use, operation.targets);
  for (const Control& control : operation.controls) in_use[control.qubit] = true;
}

// The qubits that a circuit's text names, on any path.
class NamedQubits {
 public:
  explicit NamedQubits(const CircuitTree& tree)
      : by_gates(tree.qubits), by_measurements(tree.qubits), with_others(tree.qubits), tree_(tree) {
    std::vector<const Block*> blocks = {&tree.body};
    for (const Subroutine& subroutine : tree.subroutines) blocks.push_back(&subroutine.body);
    while (!blocks.empty()) {
      const Block& block = *blocks.back();
      blocks.pop_back();
      for (const Statement& statement : block) {
        std::visit([this](const auto& action) { add(action); }, statement.action);
        std::ranges::copy(inner_blocks(statement), std::back_inserter(blocks));
      }
    }
  }

  std::vector<bool> by_gates;
  std::vector<bool> by_measurements;  // and by resets
  std::vector<bool> with_others;      // by what has several operands, or may pass them on
  bool has_whole_registers = false;   // in place of a part that only running the circuit would tell

 private:
  void add(const GateCall& call) { add_gate(call.operands, call.operands.size() > 1); }
  void add(const ApplyChannel& channel) { add_gate(channel.qubits, channel.qubits.size() > 1); }
  void add(const Measure& measure) { add(std::span(measure.operands).first(1), by_measurements); }
  void add(const Reset& reset) { add({&reset.qubits, 1}, by_measurements); }
  // An alias and a subroutine's arguments count where they are bound, whatever is then done with them.
  void add(const SubroutineCall& call) { add_gate(call.qubits, true); }
  void add(const Alias& alias) {
    if (!tree_.wire_lists[alias.list].holds_bits) add_gate(alias.parts, true);
  }
  void add(const auto& /*classical*/) {}

  void add_gate(std::span<const Operand> operands, bool joins) {
    add(operands, by_gates);
    if (joins) add(operands, with_others);
  }

  void add(std::span<const Operand> operands, std::vector<bool>& named) {
    for (const Operand& operand : operands) {
      if (operand.list == Operand::kNoList) {
        named[operand.index] = true;
        continue;
      }
      const WireList& list = tree_.wire_lists[operand.list];
      if (list.alias == WireList::kNoAlias && operand.selection.kind == Selection::Kind::fixed) {
        named[list.wires[operand.index]] = true;
        continue;
      }
      mark(named, list.wires);
      has_whole_registers |=
          list.alias != WireList::kNoAlias || operand.selection.kind != Selection::Kind::all;
    }
  }

  const CircuitTree& tree_;
};

bool follows_measurements(const NoiseModel& noise) {
  return std::ranges::any_of(noise.channels, [](const GateNoise& each) {
    return std::ranges::any_of(each.after,
                               [](const std::string& name) { return name == "measure" || name == "reset"; });
  });
}

}  // namespace

ActiveQubits::ActiveQubits(int qubits) : ActiveQubits(std::vector<bool>(qubits, true)) {}

ActiveQubits::ActiveQubits(const std::vector<bool>& in_use) : places_(in_use.size(), kIdle) {
  const bool has_none = std::ranges::count(in_use, true) == 0;
  for (int qubit = 0; qubit < circuit_qubits(); ++qubit) {
    if (!in_use[qubit] && !(has_none && qubit == 0)) continue;
    places_[qubit] = size();
    qubits_.push_back(qubit);
  }
}

PauliSum ActiveQubits::narrowed(const PauliSum& observable) const {
  if (are_all()) return observable;
  PauliSum sum;
  for (const PauliTerm& term : observable.terms()) {
    // On |0>, Z gives 1, and X and Y have no expectation.
    PauliString string;
    bool vanishes = false;
    for (const auto& [qubit, letter] : term.string.factors()) {
      if (places_[qubit] != kIdle) string.set({places_[qubit], letter});
      vanishes |= places_[qubit] == kIdle && letter != 'Z';
    }
    if (!vanishes) sum.add(string, term.coefficient);
  }
  return sum;
}

std::optional<std::uint64_t> ActiveQubits::narrowed(std::uint64_t index) const {
  if (are_all()) return index;
  std::uint64_t narrow = 0;
  for (; index != 0; index &= index - 1) {
    const int place = places_[std::countr_zero(index)];
    if (place == kIdle) return std::nullopt;
    narrow |= bit(place);
  }
  return narrow;
}

std::uint64_t ActiveQubits::widened(std::uint64_t index) const {
  if (are_all()) return index;
  std::uint64_t wide = 0;
  for (; index != 0; index &= index - 1) wide |= bit(qubits_[std::countr_zero(index)]);
  return wide;
}

std::vector<bool> qubits_in_use(const FlatCircuit& circuit) {
  std::vector<bool> in_use(circuit.qubits());
  circuit.visit([&](const Operation& operation) { mark(in_use, operation); },
                [&](int /*channel*/, std::span<const int> qubits) { mark(in_use, qubits); });
  return in_use;
}

std::vector<bool> qubits_in_use(const Circuit& circuit, const NoiseModel& noise,
                                const std::vector<bool>& is_read) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  const NamedQubits named(tree);
  std::vector<bool> in_use = named.has_whole_registers && is_static(tree)
                                 ? qubits_in_use(FlatCircuit(circuit, &noise))
                                 : named.by_gates;
  const bool has_noisy_measurements = follows_measurements(noise);
  for (int qubit = 0; qubit < tree.qubits; ++qubit) {
    const bool is_measured = named.by_measurements[qubit];
    in_use[qubit] = in_use[qubit] ? is_measured || named.with_others[qubit] || is_read[qubit]
                                  : is_measured && has_noisy_measurements;
  }
  return in_use;
}

FlatCircuit drop_idle_qubits(FlatCircuit circuit, const ActiveQubits& active) {
  if (!active.are_all()) circuit.renumber(active.places(), active.size());
  return circuit;
}

}  // namespace ketwarp::detail
