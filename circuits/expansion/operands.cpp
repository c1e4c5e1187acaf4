// The qubits, bits and angles that a statement names.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "circuits/expansion/classical/slice.hpp"
#include "circuits/expansion/expander.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {

Value Expander::evaluate(const Formula& formula, std::size_t depth) {
  return evaluator_->number(formula, depth == 0 ? memory_->own_locals() : frames_[depth].locals);
}

// An angle or an exponent, where a dropped remainder is seldom meant.
Value Expander::evaluate_for_gate(const Formula& formula, std::size_t depth) {
  const Value value = evaluate(formula, depth);
  if (value.truncation.is_known() && truncations_.size() < kMaxWarnings &&
      std::ranges::find(truncations_, value.truncation) == truncations_.end()) {
    truncations_.push_back(value.truncation);
  }
  return value;
}

std::int64_t Expander::evaluate_whole(const Formula& formula, std::size_t depth, Position position,
                                      std::string_view role) {
  const Value value = evaluate(formula, depth);
  if (!value.is_constant()) budget_->fail(position, fmt::format("{} cannot depend on a parameter", role));
  if (!value.is_whole())
    budget_->fail(position, fmt::format("{} must be an integer, not {}", role, value.real));
  return value.whole();
}

int Expander::place_in(const WireList& list, std::int64_t index, Position position) const {
  return resolve_index(*tree_, list, std::ssize(memory_->wires_of(list)), index, position);
}

// With a list, the ends are indices into it and may be left out.
ValueRange Expander::evaluate_range(const Selection& selection, std::size_t depth, Position position,
                                    const WireList* list) {
  const std::vector<Formula>& items = selection.items;
  const std::int64_t step =
      items[1].empty() ? 1 : evaluate_whole(items[1], depth, position, "the step of a range");
  if (step == 0) budget_->fail(position, "the step of a range is zero");
  std::int64_t start = 0;
  std::int64_t stop = 0;
  if (list == nullptr) {
    start = evaluate_whole(items[0], depth, position, "the end of a range");
    stop = evaluate_whole(items[2], depth, position, "the end of a range");
  } else {
    const auto index_of = [&](const Formula& formula, bool defaults_to_last) -> std::int64_t {
      if (formula.empty()) return defaults_to_last ? -1 : 0;
      return evaluate_whole(formula, depth, position, "an index");
    };
    const std::int64_t size = std::ssize(memory_->wires_of(*list));
    start = place_in(*list, index_of(items[0], step < 0), position);
    stop = place_in(*list, end_of_slice(start, step, index_of(items[2], step > 0), size), position);
  }
  if (step > 0 ? stop < start : stop > start) return {};

  const auto distance = [](std::int64_t a, std::int64_t b) {
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  };
  const std::uint64_t strides = distance(start, stop) / distance(step, 0);
  return {.start = start,
          .step = step,
          .count = std::min(strides, std::numeric_limits<std::uint64_t>::max() - 1) + 1};
}

void Expander::select(const Operand& operand, std::size_t depth, std::vector<int>& wires) {
  wires.clear();
  if (operand.list == Operand::kNoList) {
    wires.push_back(depth == 0 ? operand.index : frames_[depth].qubits[operand.index]);
    return;
  }
  const WireList& list = tree_->wire_lists[operand.list];
  const std::vector<int>& all = memory_->wires_of(list);
  switch (operand.selection.kind) {
    case Selection::Kind::fixed: wires.push_back(all[operand.index]); return;
    case Selection::Kind::all: wires = all; break;
    case Selection::Kind::index:
    case Selection::Kind::set:
      for (const Formula& item : operand.selection.items) {
        const std::int64_t index = evaluate_whole(item, depth, operand.position, "an index");
        wires.push_back(all[place_in(list, index, operand.position)]);
      }
      break;
    case Selection::Kind::range: {
      const ValueRange range = evaluate_range(operand.selection, depth, operand.position, &list);
      if (range.count == 0)
        budget_->fail(operand.position, fmt::format("this slice of {} is empty", printable(list.name)));
      for (std::uint64_t k = 0; k < range.count; ++k) wires.push_back(all[range.at(k)]);
    }
  }
  budget_->spend(wires.size());
}

// Returns how many calls the statement is broadcast into.
std::size_t Expander::select_operands(const GateCall& call, std::size_t depth) {
  std::vector<std::vector<int>>& selected = frames_[depth].operands;
  if (selected.size() < call.operands.size()) selected.resize(call.operands.size());
  const Operand* first_register = nullptr;
  std::size_t turns = 1;
  for (std::size_t k = 0; k < call.operands.size(); ++k) {
    const Operand& operand = call.operands[k];
    select(operand, depth, selected[k]);
    if (operand.is_single()) continue;
    if (first_register == nullptr) {
      first_register = &operand;
      turns = selected[k].size();
    }
    if (selected[k].size() != turns) refuse_sizes(*first_register, turns, operand, selected[k].size());
    // Before all of them are copied, since each may be a large register.
    budget_->foresee(turns, call.operands.size() / kStepsPerCall);
  }
  return turns;
}

// Pushes the controls, and puts the other qubits in the next frame.
void Expander::bind_qubits(const GateCall& call, std::size_t depth, std::size_t turn) {
  const std::vector<std::vector<int>>& selected = frames_[depth].operands;
  std::size_t taken = 0;
  ++call_number_;
  std::vector<int>& written = frames_[depth].written;
  written.clear();
  const auto next_qubit = [&] {
    const Operand& operand = call.operands[taken];
    const int qubit = selected[taken++][operand.is_single() ? 0 : turn];
    if (last_call_of_qubit_[qubit] == call_number_) {
      budget_->fail(operand.position, fmt::format("{} is given twice to gate {}", tree_->name_of_qubit(qubit),
                                                  in_quotes(tree_->name_of(call.callee))));
    }
    last_call_of_qubit_[qubit] = call_number_;
    written.push_back(qubit);
    return qubit;
  };

  for (const Modifier& modifier : call.modifiers) {
    for (int k = 0; k < modifier.count; ++k) {
      controls_.push_back({.qubit = next_qubit(), .value = modifier.kind == Modifier::Kind::control});
    }
  }
  if (call.callee.kind == Callee::Kind::table) {
    for (const char value : gate_table()[call.callee.index].controls) {
      controls_.push_back({.qubit = next_qubit(), .value = value == '1'});
    }
  }
  std::vector<int>& qubits = frames_[depth + 1].qubits;
  qubits.clear();
  while (taken < call.operands.size()) qubits.push_back(next_qubit());
}

void Expander::bind_angles(const GateCall& call, std::size_t depth) {
  std::vector<Value>& angles = frames_[depth + 1].locals;
  angles.clear();
  for (const Formula& formula : call.angles) {
    const Value value = evaluate_for_gate(formula, depth);
    // An angle is real, so `t / 2` in a gate's body is no integer division even if t is given as 1.
    angles.push_back({.real = value.real, .node = value.node});
  }
}

void Expander::refuse_sizes(const Operand& first, std::size_t first_size, const Operand& second,
                            std::size_t second_size) const {
  const auto describe = [&](const Operand& operand, std::size_t size) {
    if (operand.list == Operand::kNoList) return fmt::format("${} is 1 qubit", operand.index);
    const WireList& list = tree_->wire_lists[operand.list];
    return fmt::format("{}{} has {}", printable(list.name),
                       operand.selection.kind == Selection::Kind::all ? "" : "[...]",
                       counted(size, list.holds_bits ? "bit" : "qubit"));
  };
  budget_->fail(second.position, fmt::format("the sizes differ: {} but {}", describe(first, first_size),
                                             describe(second, second_size)));
}

}  // namespace ketwarp::detail
