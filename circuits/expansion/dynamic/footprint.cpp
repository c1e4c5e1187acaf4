#include "circuits/expansion/dynamic/footprint.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace ketwarp::detail {
namespace {

// The end of the terms that select from the one at `first`, as `[i]` does; or the term after that one.
std::size_t end_of_selection(const Formula& formula, std::size_t first) {
  int stacked = 1;
  for (std::size_t at = first + 1; at < formula.size(); ++at) {
    const Op op = formula[at].op;
    if (arity(op) >= stacked)
      return (op == Op::index || op == Op::slice) && arity(op) == stacked ? at + 1 : first + 1;
    stacked += 1 - arity(op);
  }
  return first + 1;
}

// A faulty index is for the shot that reaches it to report, since none may.
template <class Work>
bool succeeds(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    return false;
  }
}

}  // namespace

class FootprintFinder::Search {
 public:
  explicit Search(const FootprintFinder& finder) : finder_(finder), tree_(finder.tree_) {}

  void add_head(const Statement& statement) {
    std::visit([this](const auto& action) { add(action); }, statement.action);
    Scope inner = scope_;
    inner.is_in_loop |=
        std::holds_alternative<Loop>(statement.action) || std::holds_alternative<WhileLoop>(statement.action);
    for (const Block* block : inner_blocks(statement)) waiting_.emplace_back(block, inner);
  }

  void add_blocks() {
    while (!waiting_.empty()) {
      const auto [block, scope] = waiting_.back();
      waiting_.pop_back();
      scope_ = scope;
      for (const Statement& statement : *block) add_head(statement);
    }
  }

  Footprint finish() && {
    for (std::vector<int>* cells : {&found_.reads, &found_.writes, &written_by_calls_})
      std::erase_if(*cells, [&](int cell) { return own_cells_.contains(cell); });
    found_.calls_write = !written_by_calls_.empty();
    found_.writes.insert(found_.writes.end(), written_by_calls_.begin(), written_by_calls_.end());
    for (std::vector<int>* list : {&found_.qubits, &found_.reads, &found_.writes}) {
      std::ranges::sort(*list);
      list->erase(std::unique(list->begin(), list->end()), list->end());
    }
    return std::move(found_);
  }

 private:
  struct Scope {
    bool is_in_loop = false;
    bool is_in_subroutine = false;
  };

  std::vector<int>& writes() { return scope_.is_in_subroutine ? written_by_calls_ : found_.writes; }

  void add(const GateCall& call) {
    for (const Formula& angle : call.angles) read(angle);
    for (const Modifier& modifier : call.modifiers) read(modifier.exponent);
    add(call.operands, found_.qubits);
  }
  void add(const Measure& measure) {
    found_.measures = true;
    add(std::span(measure.operands).first(1), found_.qubits);
    add(std::span(measure.operands).subspan(1), writes());
    if (!measure.variable.empty()) write(measure.variable);
  }
  void add(const Reset& reset) { add({&reset.qubits, 1}, found_.qubits); }
  void add(const ApplyChannel& channel) { add(channel.qubits, found_.qubits); }
  void add(const Loop& loop) {
    for (const Formula& item : loop.values.items) read(item);
  }
  void add(const Branch& branch) { read(branch.condition); }
  void add(const WhileLoop& loop) { read(loop.condition); }
  void add(const Switch& choice) { read(choice.subject); }
  void add(const Jump& jump) {
    const bool stays =
        jump.kind == Jump::Kind::leave_subroutine ? scope_.is_in_subroutine : scope_.is_in_loop;
    found_.jumps_out |= jump.kind == Jump::Kind::end || !stays;
  }
  void add(const Declaration& declaration) {
    const int cell = cell_of_variable(tree_, declaration.variable);
    if (scope_.is_in_subroutine) own_cells_.insert(cell);
    writes().push_back(cell);
  }
  void add(const Assignment& assignment) {
    write(assignment.target);
    read(assignment.value);
  }
  // The wires of an alias or of a subroutine's argument count where they are bound.
  void add(const Alias& alias) {
    add(alias.parts, tree_.wire_lists[alias.list].holds_bits ? writes() : found_.qubits);
    bound_lists_.insert(alias.list);
  }
  void add(const SubroutineCall& call) {
    add(call.qubits, found_.qubits);
    for (const Formula& value : call.values) read(value);
    if (call.result) written_by_calls_.push_back(cell_of_variable(tree_, *call.result));
    if (!called_.insert(call.subroutine).second) return;
    const Subroutine& subroutine = tree_.subroutines[call.subroutine];
    for (const Subroutine::Formal& formal : subroutine.formals) {
      if (formal.is_quantum) {
        bound_lists_.insert(formal.index);
      } else {
        own_cells_.insert(cell_of_variable(tree_, formal.index));
      }
    }
    if (subroutine.result) own_cells_.insert(cell_of_variable(tree_, *subroutine.result));
    waiting_.emplace_back(&subroutine.body, Scope{.is_in_subroutine = true});
  }

  [[nodiscard]] bool is_decided(std::span<const Term> terms) const {
    const auto open_loops = scope_.is_in_subroutine ? 0 : std::ssize(finder_.memory_.own_locals());
    return std::ranges::none_of(terms, [&](const Term& term) {
      return term.op == Op::variable || term.op == Op::bits ||
             (term.op == Op::local && term.integer >= open_loops);
    });
  }

  void add(std::span<const Operand> operands, std::vector<int>& wires) {
    for (const Operand& operand : operands) {
      const std::vector<Formula>& items = operand.selection.items;
      for (const Formula& item : items) read(item);
      if (bound_lists_.contains(operand.list)) continue;
      const auto select = [&] {
        finder_.expander_.select(operand, 0, selected_);
        return true;
      };
      if (!std::ranges::all_of(items, [&](const Formula& item) { return is_decided(item); }) ||
          !succeeds(select))
        selected_ = finder_.memory_.wires_of(tree_.wire_lists[operand.list]);
      wires.insert(wires.end(), selected_.begin(), selected_.end());
    }
  }

  void add_cells(const Formula& formula, std::size_t at, std::vector<int>& cells) {
    const auto index = static_cast<int>(formula[at].integer);
    if (formula[at].op == Op::variable) cells.push_back(cell_of_variable(tree_, index));
    if (formula[at].op != Op::bits || bound_lists_.contains(index)) return;
    const auto terms = std::span(formula).subspan(at, end_of_selection(formula, at) - at);
    const auto select = [&] {
      return finder_.evaluator_.find_bits({terms.begin(), terms.end()}, finder_.memory_.own_locals(),
                                          selected_);
    };
    if (!is_decided(terms.subspan(1)) || !succeeds(select))
      selected_ = finder_.memory_.wires_of(tree_.wire_lists[index]);
    cells.insert(cells.end(), selected_.begin(), selected_.end());
  }

  void read(const Formula& formula, std::size_t first = 0) {
    for (std::size_t at = first; at < formula.size(); ++at) add_cells(formula, at, found_.reads);
  }

  void write(const Formula& target) {
    add_cells(target, 0, writes());
    read(target, 1);
  }

  const FootprintFinder& finder_;
  const CircuitTree& tree_;
  Footprint found_;
  Scope scope_;
  std::vector<std::pair<const Block*, Scope>> waiting_;
  std::set<int> called_;
  std::set<int> bound_lists_;
  std::set<int> own_cells_;  // of subroutines, which set them before they read them
  std::vector<int> written_by_calls_;
  std::vector<int> selected_;
};

Footprint FootprintFinder::of(const Statement& statement) const {
  Search search(*this);
  search.add_head(statement);
  search.add_blocks();
  return std::move(search).finish();
}

Footprint FootprintFinder::of_head(const Statement& statement) const {
  Search search(*this);
  search.add_head(statement);
  return std::move(search).finish();
}

}  // namespace ketwarp::detail
