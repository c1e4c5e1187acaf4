#include "circuits/expansion/classical/evaluator.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/classical/slice.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {

bool reads_memory(const Formula& formula) {
  return std::ranges::any_of(formula,
                             [](const Term& term) { return term.op == Op::variable || term.op == Op::bits; });
}

bool is_fixed(const Formula& formula) {
  return !reads_memory(formula) && std::ranges::count(formula, Op::local, &Term::op) == 0;
}

FormulaEvaluator::FormulaEvaluator(const CircuitTree& tree, AngleGraph& graph, WorkBudget& budget,
                                   ShotMemory& memory, const std::vector<double>* parameters)
    : tree_(&tree),
      graph_(&graph),
      budget_(&budget),
      memory_(&memory),
      parameters_(parameters),
      arithmetic_(graph, budget) {}

std::optional<Datum> FormulaEvaluator::evaluate(const Formula& formula, Locals locals) {
  if (!run(formula, locals) || !load(stack_.back(), position_of(formula))) return {};
  return std::move(stack_.back().value);
}

Value FormulaEvaluator::number(const Formula& formula, Locals locals) {
  // Most angles in a large file.
  if (formula.size() == 1 && formula[0].op == Op::real) {
    budget_->spend(1);
    return Value::of_real(formula[0].real);
  }
  const std::optional<Datum> value = evaluate(formula, locals);
  if (!value) budget_->fail(position_of(formula), "a measurement is read too early", ErrorKind::internal);
  return arithmetic_.to_value(*value, position_of(formula));
}

std::optional<bool> FormulaEvaluator::test(const Formula& condition, Locals locals) {
  const std::optional<Datum> value = evaluate(condition, locals);
  if (!value) return {};
  return arithmetic_.truth(*value, position_of(condition));
}

bool FormulaEvaluator::is_ready(const Formula& formula, Locals locals) {
  return !reads_memory(formula) || evaluate(formula, locals).has_value();
}

bool FormulaEvaluator::run(const Formula& formula, Locals locals) {
  budget_->spend(formula.size());
  stack_.clear();
  for (std::size_t at = 0; at < formula.size(); ++at) {
    const Term& term = formula[at];
    const std::span<Item> operands = std::span(stack_).last(arity(term.op));
    if (operands.empty()) {
      stack_.push_back(leaf(term, locals));
      continue;
    }
    // An operation takes several times as long as a step.
    budget_->spend(3);
    const bool selects = term.op == Op::index || term.op == Op::slice;
    for (Item& operand : operands.subspan(selects ? 1 : 0)) {
      if (!load(operand, term.position)) return false;
    }
    Datum& x = operands[0].value;
    if (selects) {
      select(term.op, operands, term.position);
    } else if (term.op == Op::short_circuit) {
      at = short_circuit(formula, at);
    } else if (operands.size() == 1) {
      x = arithmetic_.unary(term, x);
    } else {
      x = arithmetic_.binary(term.op, x, operands[1].value, term.position);
    }
    stack_.resize(stack_.size() - operands.size() + 1);
  }
  return true;
}

FormulaEvaluator::Item FormulaEvaluator::leaf(const Term& term, Locals locals) {
  switch (term.op) {
    case Op::integer: return {.value = Datum::of_integer(term.integer)};
    case Op::real: return {.value = Datum::of_value(Value::of_real(term.real))};
    case Op::local: return {.value = Datum::of_value(locals[term.integer])};
    case Op::parameter:
      return {.value = Datum::of_value(parameters_ != nullptr ? Value::of_real((*parameters_)[term.integer])
                                                              : graph_->parameter(term))};
    case Op::wide_integer: {
      const WideInteger& integer = tree_->wide_integers[term.integer];
      budget_->spend(WorkBudget::kStepsPerCall + integer.limbs());
      return {.value = Datum::of_wide(integer)};
    }
    case Op::variable: return {.reference = refer_to(static_cast<int>(term.integer))};
    default: break;
  }
  const WireList& list = tree_->wire_lists[term.integer];
  return {.reference = {.list = &list, .count = static_cast<int>(memory_->wires_of(list).size())}};
}

// Returns the last term that is dealt with: the marker, or the operator if the left operand decides it.
std::size_t FormulaEvaluator::short_circuit(const Formula& formula, std::size_t at) {
  Datum& left = stack_.back().value;
  const bool truth = arithmetic_.truth(left, formula[at].position);
  left = Datum::of_truth(truth);
  for (int open = truth == (formula[at].integer == 1) ? 1 : 0; open > 0;) {
    const Op op = formula[++at].op;
    if (op == Op::short_circuit) ++open;
    if (op == Op::logical_and || op == Op::logical_or) --open;
  }
  return at;
}

void FormulaEvaluator::select(Op op, std::span<Item> operands, Position position) {
  Reference& whole = operands[0].reference;
  if (whole.is_array()) {
    if (op == Op::slice) {
      budget_->fail(position, fmt::format("a slice of array {} is not supported", in_quotes(whole.name())),
                    ErrorKind::unsupported);
    }
    const int place = place_of(operands[1].value, whole.variable->dimensions[whole.rank], whole, position);
    ++whole.rank;
    whole.element += place * whole.elements();
    return;
  }

  Reference part = whole;
  if (!whole.is_set()) part.count = operands[0].value.type.stored_bits();
  if (part.count == 0) budget_->fail(position, "a float has no bits to index");
  const int start = place_of(operands[1].value, part.count, whole, position);
  int count = 1;
  int step = 1;
  if (op == Op::slice) {
    const Value stride = arithmetic_.to_value(operands[2].value, position);
    if (!stride.is_whole() || stride.whole() == 0)
      budget_->fail(position, "the step of a range must be an integer other than zero");
    step = static_cast<int>(std::clamp<std::int64_t>(stride.whole(), -part.count, part.count));
    Datum& end = operands[3].value;
    if (const Value written = arithmetic_.to_value(end, position); written.is_whole())
      end = Datum::of_integer(end_of_slice(start, stride.whole(), written.whole(), part.count));
    const int distance = place_of(end, part.count, whole, position) - start;
    if (step > 0 ? distance < 0 : distance > 0)
      budget_->fail(position, fmt::format("this slice of {} is empty", whole.name()));
    count = (distance / step) + 1;
  }
  part.first += start * part.stride;
  part.stride *= count == 1 ? 1 : step;
  part.count = count;
  part.is_part = true;
  if (whole.is_set()) {
    whole = part;
  } else {
    select_from_value(operands[0].value, part, position);
  }
}

void FormulaEvaluator::select_from_value(Datum& value, const Reference& part, Position position) {
  ClassicalArithmetic::require_constant(value, position);
  // Bits are slow to read from a negative number.
  const int highest = std::max(part.first, part.first + ((part.count - 1) * part.stride));
  const WideInteger whole = value.widened();
  const WideInteger bits = whole.wrapped(highest + 1, /*is_signed=*/false);
  budget_->spend(32 + whole.limbs() + bits.limbs() + part.count);
  std::vector<std::uint32_t> limbs((part.count / 32) + 1);
  for (int k = 0; k < part.count; ++k) {
    if (bits.bit(part.first + (k * part.stride))) limbs[k / 32] |= 1U << (static_cast<unsigned>(k) % 32);
  }
  value = Datum::of_wide(WideInteger::of_limbs(limbs), part.type());
}

int FormulaEvaluator::place_of(const Datum& index, int size, const Reference& whole,
                               Position position) const {
  ClassicalArithmetic::require_constant(index, position);
  const Value value = arithmetic_.to_value(index, position);
  if (!value.is_whole())
    budget_->fail(position, fmt::format("an index must be an integer, not {}", value.real));
  const std::int64_t place = value.whole();
  if (place < -size || place >= size) {
    budget_->fail(position, fmt::format("index {} is out of range: {} has {} (0 to {})", place, whole.name(),
                                        counted(size, whole.is_array() ? "element" : "bit"), size - 1));
  }
  return static_cast<int>(place < 0 ? place + size : place);
}

}  // namespace ketwarp::detail
