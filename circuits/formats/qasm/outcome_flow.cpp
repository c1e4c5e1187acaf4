#include "circuits/formats/qasm/outcome_flow.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

// NOLINTBEGIN(misc-no-recursion): the parser bounds the nesting of blocks.
namespace ketwarp::detail {
namespace {

// What the furthest `break`, `continue` or `return` in some statements leaves.
enum class Exit : std::uint8_t { none, loop, subroutine };

// A graph with an edge from each value to those that depend on it. Its nodes are the variables, then all
// registers as one, the measurements as one, and for each subroutine and block the choice to run it.
class FlowGraph {
 public:
  explicit FlowGraph(const CircuitTree& tree)
      : tree_(&tree),
        flow_{.variables = std::vector<OutcomeFlow::Use>(tree.variables.size())},
        registers_(static_cast<int>(tree.variables.size())),
        measurements_(registers_ + 1),
        first_subroutine_(measurements_ + 1),
        dependants_(first_subroutine_ + tree.subroutines.size()) {}

  OutcomeFlow trace() {
    add(tree_->body, new_node());
    for (int k = 0; k < std::ssize(tree_->subroutines); ++k)
      add(tree_->subroutines[k].body, first_subroutine_ + k);
    std::vector<bool> reached(dependants_.size());
    for (std::vector<int> waiting = {measurements_}; !waiting.empty();) {
      const int node = waiting.back();
      waiting.pop_back();
      if (reached[node]) continue;
      reached[node] = true;
      waiting.insert(waiting.end(), dependants_[node].begin(), dependants_[node].end());
    }
    for (int k = 0; k < registers_; ++k) flow_.variables[k].holds_outcomes = reached[k];
    flow_.reaches_registers = reached[registers_];
    return std::move(flow_);
  }

 private:
  int new_node() {
    dependants_.emplace_back();
    return static_cast<int>(dependants_.size()) - 1;
  }

  [[nodiscard]] int node_of(const Term& term) const {
    return term.op == Op::bits ? registers_ : static_cast<int>(term.integer);
  }

  void link(const Formula& formula, int to) {
    for (const Term& term : formula) {
      if (term.op == Op::bits || term.op == Op::variable) dependants_[node_of(term)].push_back(to);
      if (term.op == Op::variable && to == registers_)
        flow_.variables[term.integer].is_copied_to_registers = true;
    }
  }

  void add(const Measure& measure, Position position) {
    if (measure.operands.size() == 2) dependants_[measurements_].push_back(registers_);
    if (measure.variable.empty()) return;
    const int target = node_of(measure.variable[0]);
    dependants_[measurements_].push_back(target);
    if (target == registers_) return;
    flow_.variables[target].is_measured = true;
    if (!flow_.first_into_variable) flow_.first_into_variable = position;
  }

  void add(const SubroutineCall& call, int choice) {
    const Subroutine& subroutine = tree_->subroutines[call.subroutine];
    dependants_[choice].push_back(first_subroutine_ + call.subroutine);
    auto value = call.values.begin();
    for (const Subroutine::Formal& formal : subroutine.formals) {
      if (!formal.is_quantum) link(*value++, formal.index);
    }
    if (call.result && subroutine.result) dependants_[*subroutine.result].push_back(*call.result);
  }

  Exit add(const Block& block, int choice) {
    Exit furthest = Exit::none;
    for (const Statement& statement : block) {
      const auto* action = &statement.action;
      if (const auto* measure = std::get_if<Measure>(action)) add(*measure, statement.position);
      if (const auto* call = std::get_if<SubroutineCall>(action)) add(*call, choice);
      if (const auto* assignment = std::get_if<Assignment>(action)) {
        const int target = node_of(assignment->target[0]);
        dependants_[choice].push_back(target);
        link(assignment->value, target);
        link({assignment->target.begin() + 1, assignment->target.end()}, target);
      }
      const auto* jump = std::get_if<Jump>(action);
      if (jump != nullptr && jump->kind != Jump::Kind::end)
        furthest =
            std::max(furthest, jump->kind == Jump::Kind::leave_subroutine ? Exit::subroutine : Exit::loop);
      furthest = std::max(furthest, add_inner_blocks(statement, choice));
    }
    return furthest;
  }

  Exit add_inner_blocks(const Statement& statement, int outer) {
    const std::vector<const Block*> blocks = inner_blocks(statement);
    if (blocks.empty()) return Exit::none;
    const int choice = new_node();
    dependants_[outer].push_back(choice);
    const auto* action = &statement.action;
    if (const auto* branch = std::get_if<Branch>(action)) link(branch->condition, choice);
    if (const auto* loop = std::get_if<WhileLoop>(action)) link(loop->condition, choice);
    if (const auto* cases = std::get_if<Switch>(action)) link(cases->subject, choice);
    if (const auto* loop = std::get_if<Loop>(action)) {
      for (const Formula& item : loop->values.items) link(item, choice);
    }
    Exit furthest = Exit::none;
    for (const Block* block : blocks) furthest = std::max(furthest, add(*block, choice));
    const bool is_loop = std::holds_alternative<Loop>(*action) || std::holds_alternative<WhileLoop>(*action);
    if (is_loop && furthest == Exit::loop) return Exit::none;
    // A jump decides whether the rest of the block around it runs.
    if (furthest != Exit::none) dependants_[choice].push_back(outer);
    return furthest;
  }

  const CircuitTree* tree_;
  OutcomeFlow flow_;
  int registers_;
  int measurements_;
  int first_subroutine_;
  std::vector<std::vector<int>> dependants_;
};

}  // namespace

OutcomeFlow trace_outcomes(const CircuitTree& tree) { return FlowGraph(tree).trace(); }

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
