#include "circuits/formats/writers/known_values.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/expansion/classical/slice.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// A variable that is built up further than this is better left a variable.
constexpr std::size_t kMostTerms = 100;

}  // namespace

bool mentions(const Formula& formula, Op op) { return std::ranges::count(formula, op, &Term::op) > 0; }

Value evaluate_closed(const CircuitTree& tree, AngleGraph& graph, const Formula& formula) {
  WorkBudget budget(tree);
  ShotMemory none;
  return FormulaEvaluator(tree, graph, budget, none).number(formula, {});
}

KnownValues::KnownValues(const CircuitTree& tree)
    : tree_(&tree),
      constants_(tree.sources, tree.parameter_names),
      variables_(tree.variables.size()),
      aliases_(tree.aliases) {}

std::optional<Formula> KnownValues::substitute(const Formula& formula) const {
  Formula result;
  for (const Term& term : formula) {
    if (term.op == Op::bits && tree_->wire_lists[term.integer].alias != WireList::kNoAlias) return {};
    if (term.op == Op::local) {
      result.insert(result.end(), locals_[term.integer].begin(), locals_[term.integer].end());
    } else if (term.op == Op::variable) {
      const std::optional<Formula>& value = variables_[term.integer];
      if (!value) return {};
      result.insert(result.end(), value->begin(), value->end());
    } else {
      result.push_back(term);
    }
    if (result.size() > kMaxFormulaTerms) return {};
  }
  return result;
}

std::optional<Formula> KnownValues::close(const Formula& formula) const {
  std::optional<Formula> result = substitute(formula);
  return result && !mentions(*result, Op::bits) ? result : std::nullopt;
}

std::optional<Value> KnownValues::constant(const Formula& formula) {
  const std::optional<Formula> closed = close(formula);
  if (!closed || mentions(*closed, Op::parameter)) return {};
  return evaluate_closed(*tree_, constants_, *closed);
}

std::optional<std::int64_t> KnownValues::integer(const Formula& formula) {
  const std::optional<Value> value = constant(formula);
  // Anything larger is no index, and no loop that can be unrolled.
  return value && value->is_whole() && std::abs(value->real) < 0x1p60 ? value->whole()
                                                                      : std::optional<std::int64_t>();
}

const std::vector<int>* KnownValues::wires_of(int list) const {
  const WireList& named = tree_->wire_lists[list];
  if (named.alias == WireList::kNoAlias) return &named.wires;
  const std::optional<std::vector<int>>& alias = aliases_[named.alias];
  return alias ? &*alias : nullptr;
}

std::optional<KnownValues::Range> KnownValues::range(const Selection& selection, const Operand* operand) {
  const std::optional<std::int64_t> step = selection.items[1].empty() ? 1 : integer(selection.items[1]);
  if (!step || *step == 0) return {};
  const auto end_of = [&](const Formula& formula, bool defaults_to_last) {
    return formula.empty() ? std::optional<std::int64_t>(defaults_to_last ? -1 : 0) : integer(formula);
  };
  std::optional<std::int64_t> start = end_of(selection.items[0], *step < 0);
  std::optional<std::int64_t> stop = end_of(selection.items[2], *step > 0);
  if (!start || !stop) return {};
  if (operand != nullptr) {
    const WireList& list = tree_->wire_lists[operand->list];
    const std::int64_t size = std::ssize(*wires_of(operand->list));
    start = resolve_index(*tree_, list, size, *start, operand->position);
    stop = resolve_index(*tree_, list, size, end_of_slice(*start, *step, *stop, size), operand->position);
  }
  const bool is_empty = *step > 0 ? *stop < *start : *stop > *start;
  return Range{.start = *start, .step = *step, .count = is_empty ? 0 : ((*stop - *start) / *step) + 1};
}

std::optional<std::vector<int>> KnownValues::wires(const Operand& operand) {
  if (operand.list == Operand::kNoList) return std::vector{operand.index};
  const std::vector<int>* all = wires_of(operand.list);
  if (all == nullptr) return {};
  std::vector<int> chosen;
  const auto choose = [&](std::int64_t index) {
    const WireList& list = tree_->wire_lists[operand.list];
    chosen.push_back((*all)[resolve_index(*tree_, list, std::ssize(*all), index, operand.position)]);
  };
  if (operand.selection.kind == Selection::Kind::all) return *all;
  if (operand.selection.kind == Selection::Kind::fixed) choose(operand.index);
  if (operand.selection.kind == Selection::Kind::range) {
    const std::optional<Range> slice = range(operand.selection, &operand);
    if (!slice || slice->count == 0) return {};
    for (std::int64_t k = 0; k < slice->count; ++k) choose(slice->start + (k * slice->step));
    return chosen;
  }
  for (const Formula& item : operand.selection.items) {
    const std::optional<std::int64_t> index = integer(item);
    if (!index) return {};
    choose(*index);
  }
  return chosen;
}

void KnownValues::set(int variable, std::optional<Formula> value) {
  const Variable& declared = tree_->variables[variable];
  variables_[variable].reset();
  if (!value || value->size() > kMostTerms || !declared.dimensions.empty()) return;
  value->push_back(declared.type.cast());
  if (const std::optional<Value> number = constant(*value); number && number->is_integer)
    value = {{.op = Op::integer, .integer = number->integer}, declared.type.cast()};
  if (mentions(*value, Op::bits)) copies_of_bits_.push_back(variable);
  variables_[variable] = std::move(value);
}

void KnownValues::set_alias(int list, std::optional<std::vector<int>> wires) {
  aliases_[tree_->wire_lists[list].alias] = std::move(wires);
}

void KnownValues::forget_assigned_in(const Statement& outer) {
  std::set<int> subroutines;
  for (std::vector<const Statement*> waiting = {&outer}; !waiting.empty();) {
    const Statement& statement = *waiting.back();
    waiting.pop_back();
    std::vector<const Block*> blocks = inner_blocks(statement);
    const auto* assignment = std::get_if<Assignment>(&statement.action);
    const auto* measure = std::get_if<Measure>(&statement.action);
    if (assignment != nullptr || (measure != nullptr && !measure->variable.empty())) {
      const Term& target = assignment != nullptr ? assignment->target[0] : measure->variable[0];
      if (target.op == Op::variable) variables_[target.integer].reset();
    } else if (const auto* call = std::get_if<SubroutineCall>(&statement.action)) {
      if (call->result) variables_[*call->result].reset();
      if (subroutines.insert(call->subroutine).second)
        blocks.push_back(&tree_->subroutines[call->subroutine].body);
    }
    for (const Block* block : blocks) {
      for (const Statement& inner : *block) waiting.push_back(&inner);
    }
  }
}

void KnownValues::forget_copies_of_bits() {
  for (const int variable : std::exchange(copies_of_bits_, {})) {
    std::optional<Formula>& value = variables_[variable];
    if (value && mentions(*value, Op::bits)) value.reset();
  }
}

}  // namespace ketwarp::detail
