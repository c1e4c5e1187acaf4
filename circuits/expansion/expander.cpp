#include "circuits/expansion/expander.hpp"

#include <algorithm>

namespace ketwarp::detail {

Expander::Expander(const CircuitTree& tree, AngleGraph& angles, FormulaEvaluator& evaluator,
                   WorkBudget& budget, const ShotMemory& memory)
    : tree_(&tree),
      angles_(&angles),
      evaluator_(&evaluator),
      budget_(&budget),
      memory_(&memory),
      frames_(1),
      last_call_of_qubit_(std::max(tree.qubits, kMaxDenseQubits)) {}

void Expander::expand_call(const GateCall& call, Position position, QuantumListener& listener) {
  listener_ = &listener;
  run_call(call, position, 0, false);
}

// NOLINTBEGIN(misc-no-recursion): the budget bounds it.
void Expander::run_block(const Block& block, std::size_t depth, bool inverse) {
  for (std::size_t k = 0; k < block.size(); ++k) {
    const Statement& statement = block[inverse ? block.size() - 1 - k : k];
    if (const auto* call = std::get_if<GateCall>(&statement.action)) {
      run_call(*call, statement.position, depth, inverse);
    } else {
      run_loop(std::get<Loop>(statement.action), statement.position, depth, inverse);
    }
  }
}

void Expander::run_loop(const Loop& loop, Position position, std::size_t depth, bool inverse) {
  budget_->enter(position);
  Frame& frame = frames_[depth];
  const bool is_set = loop.values.kind == Selection::Kind::set;
  const ValueRange range = is_set ? ValueRange{.count = loop.values.items.size()}
                                  : evaluate_range(loop.values, depth, position, nullptr);
  budget_->spend(kStepsPerCall + loop.body.size());
  budget_->foresee(range.count, 1 + least_calls(*tree_, loop.body));
  for (std::uint64_t k = 0; k < range.count; ++k) {
    budget_->spend(kStepsPerCall);
    const std::uint64_t turn = loop.backwards != inverse ? range.count - 1 - k : k;
    frame.locals.push_back(is_set ? evaluate(loop.values.items[turn], depth)
                                  : Value::of_integer(range.at(turn)));
    run_block(loop.body, depth, inverse);
    frame.locals.pop_back();
  }
  budget_->leave();
}

void Expander::run_call(const GateCall& call, Position position, std::size_t depth, bool inverse,
                        std::span<const Value> outer_exponents) {
  budget_->enter(position);
  if (frames_.size() == depth + 1) frames_.emplace_back();
  Frame& frame = frames_[depth];
  budget_->spend(call.modifiers.size() + outer_exponents.size());

  // An inverse is the power -1, and only next to other powers does its place matter.
  bool has_power = !outer_exponents.empty();
  frame.exponents.clear();
  for (std::size_t k = call.modifiers.size(); k-- > 0;) {
    const Modifier& modifier = call.modifiers[k];
    if (modifier.kind == Modifier::Kind::inverse) frame.exponents.push_back(Value::of_integer(-1));
    if (modifier.kind == Modifier::Kind::power)
      frame.exponents.push_back(evaluate_for_gate(modifier.exponent, depth));
    has_power = has_power || modifier.kind == Modifier::Kind::power;
  }
  frame.exponents.insert(frame.exponents.end(), outer_exponents.begin(), outer_exponents.end());
  if (inverse) frame.exponents.push_back(Value::of_integer(-1));

  bind_angles(call, depth);
  const std::size_t turns = select_operands(call, depth);
  const std::size_t outer_controls = controls_.size();
  const Call bound = {.callee = call.callee, .depth = depth + 1, .position = position};
  const bool controlled = std::ranges::any_of(call.modifiers, [](const Modifier& m) { return m.count > 0; });
  const int is_modified = has_power || controlled ? 1 : 0;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    budget_->spend(kStepsPerCall + call.operands.size());
    bind_qubits(call, depth, call.backwards != inverse ? turns - 1 - turn : turn);
    modified_calls_ += is_modified;
    if (has_power) {
      apply_power(bound, frame.exponents);
    } else {
      apply(bound, frame.exponents.size() % 2 == 1);
    }
    modified_calls_ -= is_modified;
    controls_.resize(outer_controls);
    if (modified_calls_ == 0)
      listener_->after_call(
          {.name = tree_->name_view(call.callee), .qubits = frame.written, .controlled = controlled});
  }
  budget_->leave();
}

void Expander::apply(const Call& call, bool inverse) {
  if (call.callee.kind == Callee::Kind::definition) {
    const GateDefinition& definition = tree_->definitions[call.callee.index];
    budget_->foresee(1, definition.least_calls);
    run_block(definition.body, call.depth, inverse);
  } else {
    Operation operation = operation_of(call);
    operation.inverse = inverse;
    emit(operation, call.position);
  }
}
// NOLINTEND(misc-no-recursion)

Operation Expander::operation_of(const Call& call) const {
  const Frame& frame = frames_[call.depth];
  Operation operation = {.angles = frame.locals, .targets = frame.qubits};
  if (call.callee.kind == Callee::Kind::table) {
    operation.gate = &gate_table()[call.callee.index];
  } else if (call.callee.kind == Callee::Kind::unitary) {
    operation.matrix = tree_->unitaries[call.callee.index].get();
  } else {
    operation.paulis = tree_->pauli_strings[call.callee.index];
  }
  return operation;
}

void Expander::emit(Operation operation, Position position) {
  operation.controls = controls_;
  budget_->spend(controls_.size());
  if (matrix_sink_ != nullptr) {
    (*matrix_sink_)(operation);
    return;
  }
  // A large matrix counts for the memory it takes.
  budget_->count_gates(
      operation.matrix != nullptr ? std::max<std::size_t>(operation.matrix->entries.size() / 16, 1) : 1);
  listener_->gate(operation, position);
}

}  // namespace ketwarp::detail
