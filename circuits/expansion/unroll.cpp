#include "circuits/expansion/unroll.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/expand.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// A node that is used twice is written twice, so `terms` counts all that have been written.
Formula formula_of(const AngleGraph& graph, const Value& value, std::size_t& terms) {
  if (value.is_constant()) return {{.op = Op::real, .real = value.real}};
  Formula formula;
  for (std::vector<int> pending = {value.node}; !pending.empty();) {
    const AngleGraph::Node& node = graph.nodes()[pending.back()];
    pending.pop_back();
    if (++terms > kMaxSubstitutedTerms) {
      graph.sources().fail(
          node.position, fmt::format("written out, the angles have more than {} terms", kMaxSubstitutedTerms),
          ErrorKind::unsupported);
    }
    formula.push_back({.op = node.op,
                       .position = node.position,
                       .integer = node.op == Op::parameter ? node.x : 0,
                       .real = node.real});
    if (arity(node.op) >= 1) pending.push_back(node.x);
    if (arity(node.op) == 2) pending.push_back(node.y);
  }
  std::ranges::reverse(formula);
  return formula;
}

}  // namespace

void unroll(CircuitTree& tree) {
  AngleGraph graph(tree.sources, tree.parameter_names);
  Block body;
  std::vector<std::shared_ptr<const Matrix>> unitaries = tree.unitaries;
  std::vector<std::string> pauli_strings = tree.pauli_strings;
  std::size_t terms = 0;
  expand(tree, graph, [&](const Operation& operation) {
    GateCall call;
    if (operation.gate != nullptr) {
      call.callee.index = static_cast<int>(operation.gate - gate_table().data());
    } else if (operation.matrix != nullptr) {
      call.callee = {.kind = Callee::Kind::unitary, .index = static_cast<int>(unitaries.size())};
      unitaries.push_back(std::make_shared<const Matrix>(*operation.matrix));
    } else {
      call.callee = {.kind = Callee::Kind::pauli_rotation, .index = static_cast<int>(pauli_strings.size())};
      pauli_strings.emplace_back(operation.paulis);
    }
    // A table gate's own controls come last.
    const std::size_t own_controls = operation.gate != nullptr ? operation.gate->controls.size() : 0;
    for (const Control& control : operation.controls) {
      if (call.operands.size() + own_controls < operation.controls.size()) {
        call.modifiers.push_back(
            {.kind = control.value ? Modifier::Kind::control : Modifier::Kind::negative_control, .count = 1});
      }
      call.operands.push_back({.index = control.qubit});
    }
    for (const int target : operation.targets) call.operands.push_back({.index = target});
    if (operation.inverse) call.modifiers.push_back({.kind = Modifier::Kind::inverse});
    for (const Value& angle : operation.angles) call.angles.push_back(formula_of(graph, angle, terms));
    body.push_back({.action = std::move(call)});
  });
  tree.body = std::move(body);
  tree.unitaries = std::move(unitaries);
  tree.pauli_strings = std::move(pauli_strings);
}

}  // namespace ketwarp::detail
