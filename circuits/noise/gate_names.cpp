#include "circuits/noise/gate_names.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

constexpr auto kOtherOperations =
    std::to_array<std::string_view>({"unitary", "pauli_rotation", "excitation", "measure", "reset"});

// What people and other programs call gates, for suggestions.
constexpr auto kLongNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"hadamard", "h"},
                                                                  {"paulix", "x"},
                                                                  {"pauliy", "y"},
                                                                  {"pauliz", "z"},
                                                                  {"identity", "id"},
                                                                  {"toffoli", "ccx"},
                                                                  {"fredkin", "cswap"},
                                                                  {"measurement", "measure"}});

bool is_operation(const CircuitTree& tree, std::string_view name) {
  return find_gate(name, Dialect::openqasm2) || find_gate(name, Dialect::openqasm3) ||
         std::ranges::count(kOtherOperations, name) > 0 ||
         std::ranges::count(tree.definitions, name, &GateDefinition::name) > 0;
}

std::string advice_for(const CircuitTree& tree, std::string_view name) {
  if (name == "delay" || name == "barrier")
    return "; it has no effect here, so put an 'id' where noise should act";
  std::string lower(name);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (is_operation(tree, lower)) return fmt::format("; did you mean {}?", in_quotes(lower));
  std::vector<std::string_view> names(kOtherOperations.begin(), kOtherOperations.end());
  for (const GateDefinition& definition : tree.definitions) names.push_back(definition.name);
  for (const GateInfo& gate : gate_table()) {
    names.push_back(gate.name);
    names.insert(names.end(), gate.aliases.begin(), gate.aliases.end());
  }
  if (std::string nearest = suggestion(name, names); !nearest.empty()) return nearest;
  for (const auto& [long_name, gate] : kLongNames) {
    if (!suggestion(lower, {&long_name, 1}).empty()) return fmt::format("; did you mean '{}'?", gate);
  }
  return "; use a gate's name as circuits write it, 'measure' or 'reset'";
}

void for_each_statement(const Block& outermost, const std::function<void(const Statement&)>& visit) {
  for (std::vector<const Block*> blocks = {&outermost}; !blocks.empty();) {
    const Block& block = *blocks.back();
    blocks.pop_back();
    for (const Statement& statement : block) {
      visit(statement);
      std::ranges::copy(inner_blocks(statement), std::back_inserter(blocks));
    }
  }
}

void for_each_call(const Block& outermost, const std::function<void(const GateCall&)>& visit) {
  for_each_statement(outermost, [&](const Statement& statement) {
    if (const auto* call = std::get_if<GateCall>(&statement.action)) visit(*call);
  });
}

std::string name_of_written_call(const CircuitTree& tree, const GateCall& call) {
  const std::vector<int> qubits(call.operands.size());
  const bool controlled = std::ranges::any_of(call.modifiers, [](const Modifier& m) { return m.count > 0; });
  return name_of_call({.name = tree.name_view(call.callee), .qubits = qubits, .controlled = controlled});
}

}  // namespace

std::string main_name(std::string_view name) {
  const std::optional<int> index = find_gate(name);
  return std::string(index ? gate_table()[*index].name : name);
}

std::string name_of_call(const FinishedCall& call) {
  if (!call.controlled) return main_name(call.name);
  const std::optional<int> index = find_gate(call.name);
  const std::size_t own = index ? gate_table()[*index].qubits() : call.qubits.size();
  const std::size_t controls = call.qubits.size() > own ? call.qubits.size() - own : 1;
  return main_name(std::string(controls, 'c') + main_name(call.name));
}

void check_gate_name(const CircuitTree& tree, std::string_view name) {
  for (std::string_view rest = name; !is_operation(tree, rest); rest.remove_prefix(1)) {
    if (rest.starts_with('c')) continue;
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("the noise model names {}, which is no built-in gate and none that the circuit defines{}",
                    in_quotes(name), advice_for(tree, name)));
  }
}

std::set<std::string> names_called_in(const CircuitTree& tree, const Block& block) {
  std::set<std::string> names;
  std::set<const Block*> seen;
  std::vector<const Block*> waiting = {&block};
  const auto enter = [&](const Block& body) {
    if (seen.insert(&body).second) waiting.push_back(&body);
  };
  const auto visit = [&](const Statement& statement) {
    if (std::holds_alternative<Measure>(statement.action)) names.insert("measure");
    if (std::holds_alternative<Reset>(statement.action)) names.insert("reset");
    if (const auto* call = std::get_if<SubroutineCall>(&statement.action))
      enter(tree.subroutines[call->subroutine].body);
    if (const auto* call = std::get_if<GateCall>(&statement.action)) {
      names.insert(name_of_written_call(tree, *call));
      if (call->callee.kind == Callee::Kind::definition) enter(tree.definitions[call->callee.index].body);
    }
  };
  while (!waiting.empty()) {
    const Block* next = waiting.back();
    waiting.pop_back();
    for_each_statement(*next, visit);
  }
  return names;
}

std::vector<std::string> definitions_that_skip_noise(const CircuitTree& tree,
                                                     const std::function<bool(std::string_view)>& has_noise) {
  struct Body {
    bool has_noise = false;
    bool is_run = false;  // Gate by gate.
  };
  if (tree.definitions.empty()) return {};
  std::vector<Body> bodies(tree.definitions.size());
  const auto body_of = [&](const GateCall& call) {
    return call.callee.kind == Callee::Kind::definition ? &bodies[call.callee.index] : nullptr;
  };
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    for_each_call(tree.definitions[k].body, [&](const GateCall& call) {
      const Body* inner = body_of(call);
      if ((inner != nullptr && inner->has_noise) || has_noise(name_of_written_call(tree, call)))
        bodies[k].has_noise = true;
    });
  }

  std::set<std::string> names;
  const auto visit = [&](const GateCall& call) {
    Body* body = body_of(call);
    if (body == nullptr) return;
    if (std::ranges::all_of(call.modifiers,
                            [](const Modifier& m) { return m.kind == Modifier::Kind::inverse; })) {
      body->is_run = true;
    } else if (body->has_noise && !has_noise(name_of_written_call(tree, call))) {
      names.insert(in_quotes(tree.name_view(call.callee)));
    }
  };
  for_each_call(tree.body, visit);
  for (const Subroutine& subroutine : tree.subroutines) for_each_call(subroutine.body, visit);
  for (std::size_t k = bodies.size(); k-- > 0;) {
    if (bodies[k].is_run) for_each_call(tree.definitions[k].body, visit);
  }
  return {names.begin(), names.end()};
}

}  // namespace ketwarp::detail
