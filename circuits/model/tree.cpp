#include "circuits/model/tree.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/model/gates/excitation.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMaxRepeatsOfWarning = 10;

template <typename Pointer, typename Action>
std::vector<Pointer> blocks_of(Action& action) {
  if (auto* loop = std::get_if<Loop>(&action)) return {&loop->body};
  if (auto* loop = std::get_if<WhileLoop>(&action)) return {&loop->body};
  if (auto* branch = std::get_if<Branch>(&action)) return {&branch->body, &branch->otherwise};
  std::vector<Pointer> blocks;
  if (auto* choice = std::get_if<Switch>(&action)) {
    for (auto& option : choice->cases) blocks.push_back(&option.body);
  }
  return blocks;
}

}  // namespace

int CircuitTree::parameter(std::string_view name) {
  if (const auto found = parameter_index.find(name); found != parameter_index.end()) return found->second;
  const auto index = static_cast<int>(parameter_names.size());
  parameter_names.emplace_back(name);
  parameter_index.emplace(name, index);
  return index;
}

int CircuitTree::add_classical_register(std::string_view name, std::int64_t size, Position position) {
  if (size < 1)
    sources.fail(position, fmt::format("register {} needs at least 1 bit, not {}", in_quotes(name), size));
  if (size > kMaxBits - bits) {
    sources.fail(
        position,
        fmt::format("register {} takes the circuit past {} classical bits", in_quotes(name), kMaxBits),
        ErrorKind::unsupported);
  }
  classical_registers.push_back({.name = std::string(name), .size = static_cast<int>(size)});
  const int first = bits;
  bits += static_cast<int>(size);
  return first;
}

int CircuitTree::add_variable(Variable variable, Position position) {
  const int room = kMaxVariableWords - variable_words - variable_reals;
  std::int64_t words = variable.words_per_element() + (variable.has_reals() ? 1 : 0);
  for (const int size : variable.dimensions) words = std::min<std::int64_t>(words * size, room + 1);
  if (words > room) {
    sources.fail(position,
                 fmt::format("{} takes the circuit's variables past {} words of 64 bits",
                             in_quotes(variable.name), kMaxVariableWords),
                 ErrorKind::unsupported);
  }
  variable.first_word = variable_words;
  variable.first_real = variable_reals;
  variable_words += variable.elements() * variable.words_per_element();
  if (variable.has_reals()) variable_reals += variable.elements();
  variables.push_back(std::move(variable));
  return static_cast<int>(variables.size()) - 1;
}

void CircuitTree::warn(Position position, std::string_view message, std::string_view kind) {
  std::map<std::string, std::size_t>& messages = warning_tally[std::string(kind.empty() ? message : kind)];
  const std::string text(message);
  if (messages.size() == kMaxWarnings && !messages.contains(text)) return;
  const std::size_t count = ++messages[text];
  if (count > kMaxRepeatsOfWarning) return;
  const bool is_last = count == kMaxRepeatsOfWarning || (count == 1 && messages.size() == kMaxWarnings);
  warnings.push_back(fmt::format("{}: warning: {}{}", sources.locate(position), message,
                                 is_last ? " (no more like this are shown)" : ""));
}

std::string_view CircuitTree::name_view(Callee callee) const {
  switch (callee.kind) {
    case Callee::Kind::table: return gate_table()[callee.index].name;
    case Callee::Kind::definition: return definitions[callee.index].name;
    case Callee::Kind::unitary: return "unitary";
    case Callee::Kind::pauli_rotation: break;
  }
  return is_ladder_string(pauli_strings[callee.index]) ? "excitation" : "pauli_rotation";
}

std::string CircuitTree::name_of_qubit(int qubit) const {
  for (const WireList& list : wire_lists) {
    const auto found = std::ranges::find(list.wires, qubit);
    if (list.holds_bits || found == list.wires.end()) continue;
    if (list.is_scalar) return printable(list.name);
    return fmt::format("{}[{}]", printable(list.name), found - list.wires.begin());
  }
  return fmt::format("qubit {}", qubit);
}

std::vector<const Block*> inner_blocks(const Statement& statement) {
  return blocks_of<const Block*>(statement.action);
}

std::vector<Block*> inner_blocks(Statement& statement) { return blocks_of<Block*>(statement.action); }

std::vector<int> indices_of(const Variable& variable, int element) {
  std::vector<int> indices(variable.dimensions.size());
  for (std::size_t k = indices.size(); k-- > 0; element /= variable.dimensions[k])
    indices[k] = element % variable.dimensions[k];
  return indices;
}

Formula element_of(const CircuitTree& tree, int variable, int element, Position position) {
  Formula formula = {{.op = Op::variable, .position = position, .integer = variable}};
  for (const int index : indices_of(tree.variables[variable], element))
    formula.insert(formula.end(),
                   {{.op = Op::integer, .integer = index}, {.op = Op::index, .position = position}});
  return formula;
}

std::uint64_t least_calls(const CircuitTree& tree, const Block& block) {
  const auto is_power = [](const Modifier& modifier) { return modifier.kind == Modifier::Kind::power; };
  const auto calls_of = [&](const Statement& statement) -> std::uint64_t {
    if (const auto* loop = std::get_if<Loop>(&statement.action)) return loop->least_calls;
    if (const auto* call = std::get_if<SubroutineCall>(&statement.action))
      return tree.subroutines[call->subroutine].least_calls;
    const auto* call = std::get_if<GateCall>(&statement.action);
    // A power may be 0.
    const bool runs_a_body = call != nullptr && call->callee.kind == Callee::Kind::definition &&
                             std::ranges::none_of(call->modifiers, is_power);
    return runs_a_body ? tree.definitions[call->callee.index].least_calls : 1;
  };
  std::uint64_t calls = 0;
  for (const Statement& statement : block) calls = std::min(calls + calls_of(statement), kMaxExpansionSteps);
  return calls;
}

int resolve_index(const CircuitTree& tree, const WireList& list, std::int64_t index, Position position) {
  return resolve_index(tree, list, std::ssize(list.wires), index, position);
}

int resolve_index(const CircuitTree& tree, const WireList& list, std::int64_t size, std::int64_t index,
                  Position position) {
  if (index < -size || index >= size) {
    tree.sources.fail(position, fmt::format("{0}[{1}] is out of range: register {0} has {2} (0 to {3})",
                                            printable(list.name), index,
                                            counted(size, list.holds_bits ? "bit" : "qubit"), size - 1));
  }
  return static_cast<int>(index < 0 ? index + size : index);
}

}  // namespace ketwarp::detail
