#include "circuits/formats/writers/listing.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/dynamic/machine.hpp"
#include "circuits/expansion/outline.hpp"
#include "circuits/formats/writers/gate_lister.hpp"
#include "circuits/formats/writers/known_values.hpp"
#include "circuits/text/limits.hpp"

// NOLINTBEGIN(misc-no-recursion): kMaxExpansionDepth bounds it.
namespace ketwarp::detail {
namespace {

// A level takes two of JSON's, or two scopes.
constexpr int kMostOpenBlocks = (kMaxSyntaxDepth / 2) - 5;
constexpr std::uint64_t kMostSteps = 2 * kMaxGates;

const Formula& truth() {
  static const Formula& formula = *new Formula{{.op = Op::integer, .integer = 1}, {.op = Op::to_bool}};
  return formula;
}

// Whether the body of a loop has such a jump of its own.
bool may_jump(const Block& block, Jump::Kind kind) {
  return std::ranges::any_of(block, [&](const Statement& statement) {
    if (const auto* jump = std::get_if<Jump>(&statement.action)) return jump->kind == kind;
    const bool is_loop =
        std::holds_alternative<Loop>(statement.action) || std::holds_alternative<WhileLoop>(statement.action);
    return !is_loop && std::ranges::any_of(inner_blocks(statement),
                                           [&](const Block* inner) { return may_jump(*inner, kind); });
  });
}

// Without a listener, it only finds out whether the listing would be a straight line.
class TreeLister {
 public:
  TreeLister(const CircuitTree& tree, Listener* listener, GateLister* gates)
      : tree_(&tree), listener_(listener), gates_(gates), known_(tree) {}

  bool run() {
    list(tree_->body);
    tell([](Listener& /*after the last gates*/) {});
    return is_straight_;
  }

 private:
  [[nodiscard]] bool is_done() const {
    return listener_ != nullptr ? listener_->has_enough() : !is_straight_;
  }

  template <typename Message>
  void tell(const Message& message) {
    if (listener_ == nullptr) return;
    gates_->flush();
    message(*listener_);
  }

  void other(std::string_view construct, const Statement& statement) {
    is_straight_ = false;
    known_.forget_assigned_in(statement);
    known_.forget_copies_of_bits();
    tell([&](Listener& listener) { listener.other(construct, statement.position); });
  }

  void spend(std::uint64_t steps, const Statement& statement) {
    steps_ += steps;
    if (steps_ > kMostSteps || nesting_ > kMaxExpansionDepth)
      tree_->sources.fail(statement.position, "unrolled, the circuit is too large to write",
                          ErrorKind::unsupported);
  }

  void list(std::span<const Statement> block) {
    ++nesting_;
    for (const Statement& statement : block) {
      if (is_done()) break;
      spend(1, statement);
      std::visit([&](const auto& action) { this->list(action, statement); }, statement.action);
    }
    --nesting_;
  }

  // Calls `use` with a wire of each operand, for each turn of a broadcast.
  template <typename Use>
  void broadcast(std::span<const Operand> operands, bool backwards, const Statement& statement,
                 const Use& use) {
    std::vector<std::vector<int>> selected;
    std::optional<std::size_t> turns;
    for (const Operand& operand : operands) {
      std::optional<std::vector<int>> wires = known_.wires(operand);
      if (wires && !operand.is_single() && !turns) turns = wires->size();
      if (!wires || (!operand.is_single() && wires->size() != turns)) {
        other("an operand that is known only during a shot", statement);
        return;
      }
      spend(wires->size() / 4, statement);
      selected.push_back(std::move(*wires));
    }
    const std::size_t count = turns.value_or(1);
    std::vector<int> wires(operands.size());
    for (std::size_t turn = 0; turn < count && !is_done(); ++turn) {
      for (std::size_t k = 0; k < wires.size(); ++k)
        wires[k] = selected[k][operands[k].is_single() ? 0 : backwards ? count - 1 - turn : turn];
      use(wires);
    }
  }

  void list(const GateCall& call, const Statement& statement) {
    GateCall bound = {
        .callee = call.callee, .modifiers = call.modifiers, .angles = call.angles, .operands = {}};
    const auto close = [&](Formula& formula) {
      std::optional<Formula> closed = known_.close(formula);
      if (closed) formula = std::move(*closed);
      return closed.has_value();
    };
    if (!std::ranges::all_of(bound.angles, close) ||
        !std::ranges::all_of(bound.modifiers, close, &Modifier::exponent)) {
      other("an angle or exponent that is known only during a shot", statement);
      return;
    }
    broadcast(call.operands, call.backwards, statement, [&](const std::vector<int>& qubits) {
      if (gates_ == nullptr) return;
      bound.operands.clear();
      for (const int qubit : qubits)
        bound.operands.push_back({.index = qubit, .position = statement.position});
      gates_->add(bound, statement.position);
    });
  }

  void list(const Measure& measure, const Statement& statement) {
    has_measured_ = true;
    known_.forget_copies_of_bits();
    if (!measure.variable.empty()) {
      other("a measurement into a variable", statement);
      return;
    }
    broadcast(measure.operands, false, statement, [&](const std::vector<int>& wires) {
      tell([&](Listener& listener) {
        listener.measure(wires[0], wires.size() == 2 ? wires[1] : std::optional<int>(), statement.position);
      });
    });
  }

  void list(const Reset& reset, const Statement& statement) {
    broadcast({&reset.qubits, 1}, false, statement, [&](const std::vector<int>& wires) {
      tell([&](Listener& listener) { listener.reset(wires[0]); });
    });
  }

  void list(const ApplyChannel& noise, const Statement& statement) {
    broadcast(noise.qubits, false, statement, [&](const std::vector<int>& qubits) {
      tell([&](Listener& listener) {
        listener.channel({.kraus = *tree_->channels[noise.channel], .qubits = qubits}, statement.position);
      });
    });
  }

  // Calls `inside` within a block that a shot may skip or repeat.
  template <typename Inside>
  void guard(const Formula& condition, bool repeats, const Statement& statement, const Inside& inside) {
    is_straight_ = false;
    if (open_blocks_ == kMostOpenBlocks) {
      other(fmt::format("choices that are nested more than {} deep", kMostOpenBlocks), statement);
      return;
    }
    tell([&](Listener& listener) {
      repeats ? listener.open_while(condition, statement.position)
              : listener.open_if(condition, statement.position);
    });
    ++open_blocks_;
    inside();
    --open_blocks_;
    known_.forget_assigned_in(statement);
    tell([](Listener& listener) { listener.close(); });
  }

  // `otherwise` lists the alternative, if there is one.
  void choose(const Formula& condition, const Block& body, const std::function<void()>& otherwise,
              const Statement& statement) {
    if (const std::optional<Value> value = known_.constant(condition)) {
      if (value->real != 0) list(body);
      if (value->real == 0 && otherwise) otherwise();
      return;
    }
    guard(condition, false, statement, [&] {
      list(body);
      if (!otherwise) return;
      known_.forget_assigned_in(statement);
      tell([](Listener& listener) { listener.open_else(); });
      otherwise();
    });
  }

  void list(const Branch& branch, const Statement& statement) {
    const std::optional<Formula> condition = known_.substitute(branch.condition);
    if (!condition) {
      other("a condition on a variable", statement);
      return;
    }
    std::function<void()> otherwise;
    if (!branch.otherwise.empty()) otherwise = [&] { list(branch.otherwise); };
    choose(*condition, branch.body, otherwise, statement);
  }

  void list_cases(const Formula& subject, std::span<const Switch::Case> cases, const Statement& statement) {
    if (cases.empty()) return;
    if (cases[0].values.empty()) {
      list(cases[0].body);
      return;
    }
    Formula condition;
    for (const Formula& value : cases[0].values) {
      const bool is_first = condition.empty();
      if (!is_first) condition.push_back({.op = Op::short_circuit, .integer = 1});
      condition.insert(condition.end(), subject.begin(), subject.end());
      condition.insert(condition.end(), value.begin(), value.end());
      condition.push_back({.op = Op::equal});
      if (!is_first) condition.push_back({.op = Op::logical_or});
    }
    std::function<void()> otherwise;
    if (cases.size() > 1) otherwise = [&] { list_cases(subject, cases.subspan(1), statement); };
    spend(condition.size(), statement);
    ++nesting_;
    choose(condition, cases[0].body, otherwise, statement);
    --nesting_;
  }

  void list(const Switch& choice, const Statement& statement) {
    if (const std::optional<Formula> subject = known_.substitute(choice.subject)) {
      list_cases(*subject, choice.cases, statement);
    } else {
      other("a 'switch' on a variable", statement);
    }
  }

  void list(const WhileLoop& loop, const Statement& statement) {
    known_.forget_copies_of_bits();
    known_.forget_assigned_in(statement);
    if (const std::optional<Formula> condition = known_.substitute(loop.condition)) {
      const bool was_unrolled = std::exchange(is_unrolled_, false);
      guard(*condition, true, statement, [&] { list(loop.body); });
      is_unrolled_ = was_unrolled;
    } else {
      other("a condition on a variable", statement);
    }
  }

  // A loop that runs once gives `break` or `continue` something to leave.
  void once(bool is_needed, const Statement& statement, const std::function<void()>& inside) {
    if (!is_needed) {
      inside();
      return;
    }
    guard(truth(), true, statement, [&] {
      inside();
      tell([&](Listener& listener) { listener.jump("break", statement.position); });
    });
  }

  void list(const Loop& loop, const Statement& statement) {
    const bool is_set = loop.values.kind == Selection::Kind::set;
    const std::optional<KnownValues::Range> range =
        is_set ? KnownValues::Range{.count = std::ssize(loop.values.items)} : known_.range(loop.values);
    const auto is_known = [&](const Formula& item) { return known_.close(item).has_value(); };
    const bool breaks = may_jump(loop.body, Jump::Kind::leave_loop);
    const bool continues = may_jump(loop.body, Jump::Kind::next_turn);
    if (!range || !std::ranges::all_of(loop.values.items, is_known) || (breaks && continues)) {
      other(breaks && continues ? "a 'for' with both 'break' and 'continue'"
                                : "a 'for' over values that are known only during a shot",
            statement);
      return;
    }
    if (std::cmp_greater(range->count, kMaxGates)) {
      other(fmt::format("a 'for' of more than {} turns", kMaxGates), statement);
      return;
    }
    std::vector<Formula> values;
    values.reserve(loop.values.items.size());
    for (const Formula& item : loop.values.items) values.push_back(known_.close(item).value_or(item));
    const bool was_unrolled = std::exchange(is_unrolled_, true);
    once(breaks, statement, [&] {
      for (std::int64_t k = 0; k < range->count && !is_done(); ++k) {
        spend(1, statement);
        const std::int64_t turn = loop.backwards ? range->count - 1 - k : k;
        known_.locals().push_back(
            is_set ? values[turn]
                   : Formula{{.op = Op::integer, .integer = range->start + (turn * range->step)}});
        once(continues, statement, [&] { list(loop.body); });
        known_.locals().pop_back();
      }
    });
    is_unrolled_ = was_unrolled;
  }

  void list(const Jump& jump, const Statement& statement) {
    const bool next_turn = jump.kind == Jump::Kind::next_turn && !is_unrolled_;
    is_straight_ = false;
    if (jump.kind == Jump::Kind::leave_subroutine) {
      other("a 'return' before the end of a subroutine", statement);
      return;
    }
    tell([&](Listener& listener) {
      listener.jump(jump.kind == Jump::Kind::end ? "end"
                    : next_turn                  ? "continue"
                                                 : "break",
                    statement.position);
    });
  }

  void list(const Declaration& declaration, const Statement& /*statement*/) {
    known_.set(declaration.variable, Formula{{.op = Op::integer}});
  }

  void list(const Assignment& assignment, const Statement& statement) {
    const Term& target = assignment.target[0];
    if (target.op == Op::variable) {
      known_.set(static_cast<int>(target.integer),
                 assignment.target.size() == 1 ? known_.substitute(assignment.value) : std::nullopt);
      return;
    }
    const std::optional<Value> value = known_.constant(assignment.value);
    if (value && value->real == 0 && !has_measured_ && open_blocks_ == 0) return;
    other("an assignment to a register", statement);
  }

  void list(const Alias& alias, const Statement& statement) {
    std::optional<std::vector<int>> all = std::vector<int>();
    for (const Operand& part : alias.parts) {
      const std::optional<std::vector<int>> wires = known_.wires(part);
      if (!wires) all.reset();
      if (!wires || !all) break;
      spend(wires->size(), statement);
      all->insert(all->end(), wires->begin(), wires->end());
    }
    known_.set_alias(alias.list, std::move(all));
  }

  void list(const SubroutineCall& call, const Statement& statement) {
    const Subroutine& subroutine = tree_->subroutines[call.subroutine];
    if (subroutine.least_calls > kMostSteps) spend(subroutine.least_calls, statement);
    auto qubits = call.qubits.begin();
    auto value = call.values.begin();
    for (const Subroutine::Formal& formal : subroutine.formals) {
      if (formal.is_quantum) known_.set_alias(formal.index, known_.wires(*qubits++));
      if (!formal.is_quantum) known_.set(formal.index, known_.substitute(*value++));
    }
    if (subroutine.result) known_.set(*subroutine.result, {});
    std::span<const Statement> body = subroutine.body;
    const auto* last = body.empty() ? nullptr : std::get_if<Jump>(&body.back().action);
    if (last != nullptr && last->kind == Jump::Kind::leave_subroutine) body = body.first(body.size() - 1);
    std::vector<Formula> locals = std::exchange(known_.locals(), {});
    list(body);
    known_.locals() = std::move(locals);
    if (call.result && subroutine.result) known_.set(*call.result, known_.value_of(*subroutine.result));
  }

  const CircuitTree* tree_;
  Listener* listener_;
  GateLister* gates_;
  KnownValues known_;

  int open_blocks_ = 0;
  int nesting_ = 0;
  std::uint64_t steps_ = 0;
  bool is_unrolled_ = false;  // The innermost loop.
  bool has_measured_ = false;
  bool is_straight_ = true;
};

// Whether the measurements of a static circuit's expansion give the keys of its counts.
bool holds_only_measurements(const CircuitTree& tree) {
  const Expansion outline = outline_of(tree);
  return outline.set_bits.empty() && outline.measurements.empty() != counts_show_registers(tree);
}

}  // namespace

void list_circuit(const CircuitTree& tree, const FormulaWriter& formulas, BoundParameters bound,
                  Listener& listener) {
  GateLister gates(tree, formulas, bound, listener);
  // Expansion knows the whole language, but not the order of measurements, nor the names of defined gates.
  if (!TreeLister(tree, nullptr, nullptr).run() && is_static(tree) && holds_only_measurements(tree)) {
    gates.list_expansion();
  } else {
    TreeLister(tree, &listener, &gates).run();
  }
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
