#include "circuits/expansion/forecast.hpp"

#include <algorithm>

#include "circuits/expansion/classical/budget.hpp"

// NOLINTBEGIN(misc-no-recursion): whoever builds a tree bounds the nesting of blocks.
namespace ketwarp::detail {
namespace {

std::uint64_t capped(std::uint64_t gates) { return std::min(gates, kMaxGates + 1); }

class GateForecast {
 public:
  explicit GateForecast(const CircuitTree& tree) : tree_(&tree) {
    for (const GateDefinition& definition : tree.definitions)
      of_definitions_.push_back(least_gates(definition.body));
  }

  [[nodiscard]] std::uint64_t least_gates(const Statement& statement) const {
    if (const auto* loop = std::get_if<Loop>(&statement.action)) {
      const std::uint64_t turns = (loop->least_calls - 1) / (1 + least_calls(*tree_, loop->body));
      return capped(capped(turns) * least_gates(loop->body));
    }
    const auto* call = std::get_if<GateCall>(&statement.action);
    if (call == nullptr || std::ranges::count(call->modifiers, Modifier::Kind::power, &Modifier::kind) > 0)
      return 0;
    std::size_t turns = 1;
    for (const Operand& operand : call->operands) {
      if (operand.selection.kind == Selection::Kind::all)
        turns = tree_->wire_lists[operand.list].wires.size();
    }
    return capped(turns *
                  (call->callee.kind == Callee::Kind::definition ? of_definitions_[call->callee.index] : 1));
  }

 private:
  [[nodiscard]] std::uint64_t least_gates(const Block& block) const {
    std::uint64_t gates = 0;
    for (const Statement& statement : block) gates = capped(gates + least_gates(statement));
    return gates;
  }

  const CircuitTree* tree_;
  std::vector<std::uint64_t> of_definitions_;
};

bool may_end(const CircuitTree& tree, const Statement& statement) {
  if (const auto* jump = std::get_if<Jump>(&statement.action)) return jump->kind == Jump::Kind::end;
  if (const auto* call = std::get_if<SubroutineCall>(&statement.action))
    return tree.subroutines[call->subroutine].may_end;
  return std::ranges::any_of(inner_blocks(statement), [&](const Block* block) {
    return std::ranges::any_of(*block, [&](const Statement& inner) { return may_end(tree, inner); });
  });
}

}  // namespace

void refuse_if_too_many_gates(const CircuitTree& tree) {
  const GateForecast forecast(tree);
  WorkBudget budget(tree);
  for (const Statement& statement : tree.body) {
    if (may_end(tree, statement)) return;
    budget.blame(statement);
    budget.count_gates(forecast.least_gates(statement));
  }
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
