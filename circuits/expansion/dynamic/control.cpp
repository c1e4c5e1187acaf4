// Loops, branches, jumps and the calls of subroutines.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/dynamic/interpreter.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {

void TreeInterpreter::open_block(const Block& block, const Statement& owner) {
  progress_.budget.enter(owner.position);
  progress_.stack.push_back({.block = &block, .owner = &owner});
}

void TreeInterpreter::close_block() {
  const OpenBlock closed = progress_.stack.back();
  progress_.stack.pop_back();
  if (closed.owner == nullptr) return;
  progress_.budget.leave();
  if (const auto* loop = std::get_if<Loop>(&closed.owner->action)) {
    progress_.memory.locals.pop_back();
    if (loop->values.kind == Selection::Kind::set)
      progress_.set_values.resize(progress_.set_values.size() - closed.turns.count);
  } else if (const auto* call = std::get_if<SubroutineCall>(&closed.owner->action)) {
    progress_.memory.first_local = closed.outer_local;
    const std::optional<int>& result = tree_->subroutines[call->subroutine].result;
    if (result && call->result) evaluator_.copy(*result, *call->result);
  }
}

// A loop is opened at the end of its body, so this also starts its first turn.
bool TreeInterpreter::finish_block() {
  OpenBlock& top = progress_.stack.back();
  const auto* action = top.owner != nullptr ? &top.owner->action : nullptr;
  if (const auto* loop = std::get_if<Loop>(action); loop != nullptr && top.turns.count > 0) {
    progress_.budget.spend(WorkBudget::kStepsPerCall);
    Value& variable = progress_.memory.locals.back();
    if (loop->values.kind == Selection::Kind::set) {
      variable = progress_.set_values.back();
      progress_.set_values.pop_back();
    } else {
      variable = Value::of_integer(top.turns.at(loop->backwards ? top.turns.count - 1 : 0));
      if (!loop->backwards) top.turns.start = top.turns.at(1);
    }
    --top.turns.count;
    top.next = 0;
    return true;
  }
  if (const auto* loop = std::get_if<WhileLoop>(action)) {
    const std::optional<bool> goes_on = evaluator_.test(loop->condition, locals());
    if (!goes_on) return false;
    if (*goes_on) {
      progress_.budget.count_while_turn(top.owner->position);
      top.next = 0;
      return true;
    }
  }
  close_block();
  return true;
}

bool TreeInterpreter::execute(const Loop& loop, const Statement& statement) {
  const std::vector<Formula>& items = loop.values.items;
  if (!are_ready(items)) return false;
  ValueRange turns = {.count = items.size()};
  if (loop.values.kind == Selection::Kind::set) {
    for (std::size_t k = 0; k < items.size(); ++k)
      progress_.set_values.push_back(
          evaluator_.number(items[loop.backwards ? k : items.size() - 1 - k], locals()));
  } else {
    turns = expander_.evaluate_range(loop.values, 0, statement.position, nullptr);
  }
  if (!loop.may_leave) {
    progress_.budget.spend(loop.body.size());
    progress_.budget.foresee(turns.count, 1 + least_calls(*tree_, loop.body));
  }
  open_block(loop.body, statement);
  progress_.stack.back().next = loop.body.size();
  progress_.stack.back().turns = turns;
  progress_.memory.locals.emplace_back();
  return true;
}

bool TreeInterpreter::execute(const WhileLoop& loop, const Statement& statement) {
  open_block(loop.body, statement);
  progress_.stack.back().next = loop.body.size();
  return true;
}

bool TreeInterpreter::execute(const Branch& branch, const Statement& statement) {
  const std::optional<bool> holds = evaluator_.test(branch.condition, locals());
  if (!holds) return false;
  const Block& chosen = *holds ? branch.body : branch.otherwise;
  if (!chosen.empty()) open_block(chosen, statement);
  return true;
}

bool TreeInterpreter::execute(const Switch& choice, const Statement& statement) {
  const std::optional<Datum> subject = evaluator_.evaluate(choice.subject, locals());
  if (!subject) return false;
  if (subject->is(ClassicalType::Kind::real) || subject->is(ClassicalType::Kind::angle))
    progress_.budget.fail(statement.position, "'switch' takes an integer");
  const auto matches = [&](const Formula& formula) {
    progress_.budget.spend(WorkBudget::kStepsPerCall);
    const std::optional<Datum> value = evaluator_.evaluate(formula, {});
    return value &&
           !evaluator_.arithmetic().binary(Op::equal, *subject, *value, statement.position).is_zero();
  };
  const auto chosen = std::ranges::find_if(choice.cases, [&](const Switch::Case& option) {
    return option.values.empty() || std::ranges::any_of(option.values, matches);
  });
  if (chosen != choice.cases.end()) open_block(chosen->body, statement);
  return true;
}

bool TreeInterpreter::execute(const Jump& jump, const Statement& statement) {
  std::vector<OpenBlock>& stack = progress_.stack;
  if (jump.kind == Jump::Kind::end) {
    stack.clear();
    return true;
  }
  const auto is_target = [&](const Statement& owner) {
    if (jump.kind == Jump::Kind::leave_subroutine)
      return std::holds_alternative<SubroutineCall>(owner.action);
    return std::holds_alternative<Loop>(owner.action) || std::holds_alternative<WhileLoop>(owner.action);
  };
  while (stack.back().owner != nullptr && !is_target(*stack.back().owner)) close_block();
  // The readers refuse this, but a circuit that was built to be a loop's body may be run by mistake.
  if (stack.back().owner == nullptr) progress_.budget.fail(statement.position, kStrayJump);
  if (jump.kind == Jump::Kind::next_turn) {
    stack.back().next = stack.back().block->size();
  } else {
    close_block();
  }
  return true;
}

bool TreeInterpreter::execute(const SubroutineCall& call, const Statement& statement) {
  if (!are_ready(call.qubits)) return false;
  const Subroutine& subroutine = tree_->subroutines[call.subroutine];
  progress_.budget.foresee(1, subroutine.least_calls);
  ShotMemory& memory = progress_.memory;
  auto operand = call.qubits.begin();
  auto value = call.values.begin();
  for (const Subroutine::Formal& formal : subroutine.formals) {
    if (!formal.is_quantum) {
      if (!evaluator_.assign(formal.index, *value++, locals(), statement.position)) return false;
      continue;
    }
    const WireList& list = tree_->wire_lists[formal.index];
    expander_.select(*operand, 0, qubits_);
    progress_.budget.spend(kStepsPerStatement * qubits_.size());
    if (std::ssize(qubits_) != formal.qubits) {
      progress_.budget.fail(operand->position, fmt::format("{} of subroutine {} takes {}, not {}",
                                                           in_quotes(list.name), in_quotes(subroutine.name),
                                                           counted(formal.qubits, "qubit"), qubits_.size()));
    }
    memory.aliases[list.alias] = qubits_;
    ++operand;
  }
  if (subroutine.result) evaluator_.clear(*subroutine.result);
  open_block(subroutine.body, statement);
  progress_.stack.back().outer_local = std::exchange(memory.first_local, memory.locals.size());
  return true;
}

}  // namespace ketwarp::detail
