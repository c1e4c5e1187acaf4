#include "circuits/expansion/dynamic/interpreter.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

bool has_repeat(std::vector<int> wires) {
  std::ranges::sort(wires);
  return std::ranges::adjacent_find(wires) != wires.end();
}

bool are_fixed(const CircuitTree& tree, std::span<const Operand> operands) {
  return std::ranges::all_of(operands, [&](const Operand& operand) {
    return (operand.list == Operand::kNoList || tree.wire_lists[operand.list].alias == WireList::kNoAlias) &&
           std::ranges::all_of(operand.selection.items, is_fixed);
  });
}

bool is_fixed_and_quantum(const CircuitTree& tree, const Statement& statement) {
  if (const auto* measure = std::get_if<Measure>(&statement.action))
    return measure->variable.empty() && are_fixed(tree, measure->operands);
  if (const auto* reset = std::get_if<Reset>(&statement.action)) return are_fixed(tree, {&reset->qubits, 1});
  if (const auto* channel = std::get_if<ApplyChannel>(&statement.action))
    return are_fixed(tree, channel->qubits);
  const auto* call = std::get_if<GateCall>(&statement.action);
  return call != nullptr && are_fixed(tree, call->operands) && std::ranges::all_of(call->angles, is_fixed) &&
         std::ranges::all_of(call->modifiers, is_fixed, &Modifier::exponent);
}

}  // namespace

ShotProgress ShotProgress::at_start(const CircuitTree& tree) {
  ShotProgress progress(tree);
  progress.memory = ShotMemory(tree);
  progress.stack.push_back({.block = &tree.body});
  return progress;
}

TreeInterpreter::TreeInterpreter(const CircuitTree& tree, AngleGraph& graph,
                                 const std::vector<double>* parameters)
    : tree_(&tree),
      progress_(tree),
      evaluator_(tree, graph, progress_.budget, progress_.memory, parameters),
      expander_(tree, graph, evaluator_, progress_.budget, progress_.memory) {}

std::optional<ShotMemory::Outcome> TreeInterpreter::run(QuantumListener& listener) {
  listener_ = &listener;
  std::vector<OpenBlock>& stack = progress_.stack;
  while (!stack.empty()) {
    OpenBlock& top = stack.back();
    if (top.next == top.block->size()) {
      if (!finish_block()) return evaluator_.awaited();
      continue;
    }
    const Statement& statement = (*top.block)[top.next++];
    if (stack.size() == 1) progress_.budget.blame(statement);
    if (listener.admits(statement) && !execute(statement)) {
      --stack.back().next;
      return evaluator_.awaited();
    }
  }
  return {};
}

void TreeInterpreter::rehearse(std::size_t first, QuantumListener& listener) {
  listener_ = &listener;
  for (const Statement& statement : std::span(tree_->body).subspan(first)) rehearse(statement);
}

// NOLINTNEXTLINE(misc-no-recursion): whoever builds a tree bounds the nesting of blocks.
void TreeInterpreter::rehearse(const Statement& statement) {
  progress_.budget.blame(statement);
  if (is_fixed_and_quantum(*tree_, statement)) execute(statement);
  for (const Block* block : inner_blocks(statement)) {
    for (const Statement& inner : *block) rehearse(inner);
  }
}

bool TreeInterpreter::execute(const Statement& statement) {
  if (const auto* call = std::get_if<GateCall>(&statement.action)) return execute(*call, statement);
  progress_.budget.spend(kStepsPerStatement);
  return std::visit([&](const auto& action) { return execute(action, statement); }, statement.action);
}

bool TreeInterpreter::are_ready(std::span<const Formula> formulas) {
  return std::ranges::all_of(formulas,
                             [&](const Formula& item) { return evaluator_.is_ready(item, locals()); });
}

bool TreeInterpreter::are_ready(std::span<const Operand> operands) {
  return std::ranges::all_of(operands, [&](const Operand& operand) {
    return operand.selection.items.empty() || are_ready(operand.selection.items);
  });
}

bool TreeInterpreter::execute(const GateCall& call, const Statement& statement) {
  if (progress_.memory.open_bits() > 0) {
    const auto is_ready = [&](const Modifier& modifier) {
      return evaluator_.is_ready(modifier.exponent, locals());
    };
    if (!are_ready(call.angles) || !are_ready(call.operands) ||
        !std::ranges::all_of(call.modifiers, is_ready))
      return false;
  }
  expander_.expand_call(call, statement.position, *listener_);
  return true;
}

bool TreeInterpreter::execute(const Measure& measure, const Statement& statement) {
  if (!are_ready(measure.operands)) return false;
  bits_.clear();
  expander_.select(measure.operands[0], 0, qubits_);
  if (measure.operands.size() == 2) {
    expander_.select(measure.operands[1], 0, bits_);
    if (bits_.size() != qubits_.size())
      expander_.refuse_sizes(measure.operands[0], qubits_.size(), measure.operands[1], bits_.size());
  } else if (!measure.variable.empty()) {
    if (!evaluator_.find_bits(measure.variable, locals(), bits_)) return false;
    if (bits_.size() != qubits_.size()) {
      progress_.budget.fail(statement.position,
                            fmt::format("the sizes differ: {} cannot be measured into {}",
                                        counted(qubits_.size(), "qubit"), counted(bits_.size(), "bit")));
    }
  }
  progress_.budget.count_gates(qubits_.size());
  for (std::size_t k = 0; k < qubits_.size(); ++k) {
    const ShotMemory::Outcome outcome = listener_->measure(qubits_[k], statement.position);
    if (!bits_.empty()) progress_.budget.spend(4 + (progress_.memory.set_open(bits_[k], outcome) / 16));
  }
  return true;
}

bool TreeInterpreter::execute(const Reset& reset, const Statement& statement) {
  if (!are_ready({&reset.qubits, 1})) return false;
  expander_.select(reset.qubits, 0, qubits_);
  progress_.budget.count_gates(qubits_.size());
  for (const int qubit : qubits_) listener_->reset(qubit, statement.position);
  return true;
}

bool TreeInterpreter::execute(const ApplyChannel& channel, const Statement& statement) {
  if (!are_ready(channel.qubits)) return false;
  qubits_.clear();
  for (const Operand& operand : channel.qubits) {
    expander_.select(operand, 0, bits_);
    if (std::ranges::count(qubits_, bits_[0]) > 0) {
      progress_.budget.fail(operand.position,
                            fmt::format("{} is given twice to a channel", tree_->name_of_qubit(bits_[0])));
    }
    qubits_.push_back(bits_[0]);
  }
  const std::vector<Matrix>& kraus = *tree_->channels[channel.channel];
  progress_.budget.count_gates(std::max<std::size_t>(kraus.size() * kraus[0].entries.size() / 16, 1));
  listener_->channel({.kraus = kraus, .qubits = qubits_}, statement.position);
  return true;
}

bool TreeInterpreter::execute(const Declaration& declaration, const Statement& /*statement*/) {
  evaluator_.clear(declaration.variable);
  return true;
}

bool TreeInterpreter::execute(const Assignment& assignment, const Statement& /*statement*/) {
  return evaluator_.assign(assignment.target, assignment.value, locals());
}

bool TreeInterpreter::execute(const Alias& alias, const Statement& statement) {
  if (!are_ready(alias.parts)) return false;
  const WireList& list = tree_->wire_lists[alias.list];
  const int all_wires = list.holds_bits ? tree_->bits : tree_->qubits;
  std::vector<int>& wires = progress_.memory.aliases[list.alias];
  wires.clear();
  for (const Operand& part : alias.parts) {
    expander_.select(part, 0, qubits_);
    progress_.budget.spend(kStepsPerStatement * qubits_.size());
    wires.insert(wires.end(), qubits_.begin(), qubits_.end());
    if (std::ssize(wires) > all_wires) break;
  }
  if (has_repeat(wires)) {
    progress_.budget.fail(statement.position, fmt::format("alias {} names a {} twice", in_quotes(list.name),
                                                          list.holds_bits ? "bit" : "qubit"));
  }
  return true;
}

}  // namespace ketwarp::detail
