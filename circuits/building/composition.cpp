#include "circuits/building/composition.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/expansion/expand.hpp"
#include "circuits/expansion/unroll.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"
#include "circuits/text/warnings.hpp"

// NOLINTBEGIN(misc-no-recursion): the readers bound the nesting of blocks.
namespace ketwarp::detail {
namespace {

// Turns the indices of one tree into those they have once it is appended to another.
struct Renumbering {
  std::vector<int> qubits;
  std::vector<int> bits;
  std::vector<int> parameters;
  int first_source = 0;
  int first_list = 0;
  int first_definition = 0;
  int first_unitary = 0;
  int first_pauli_string = 0;
  int first_channel = 0;
  int first_subroutine = 0;
  int first_variable = 0;
  int first_wide_integer = 0;

  void apply(Position& position) const {
    if (position.is_known()) position.source += first_source;
  }

  void apply(Formula& formula) const {
    for (Term& term : formula) {
      apply(term.position);
      if (term.op == Op::parameter) term.integer = parameters[term.integer];
      if (term.op == Op::bits) term.integer += first_list;
      if (term.op == Op::variable) term.integer += first_variable;
      if (term.op == Op::wide_integer) term.integer += first_wide_integer;
    }
  }

  // `wires` is null in a definition, whose operands are the gate's own.
  void apply(Operand& operand, const std::vector<int>* wires) const {
    apply(operand.position);
    for (Formula& item : operand.selection.items) apply(item);
    if (operand.list != Operand::kNoList) {
      operand.list += first_list;
    } else if (wires != nullptr) {
      operand.index = (*wires)[operand.index];
    }
  }

  void apply(std::vector<Formula>& formulas) const {
    for (Formula& formula : formulas) apply(formula);
  }

  void apply(std::vector<Operand>& operands, bool in_definition = false) const {
    for (Operand& operand : operands) apply(operand, in_definition ? nullptr : &qubits);
  }

  void apply(GateCall& call, bool in_definition) const {
    if (call.callee.kind == Callee::Kind::definition) call.callee.index += first_definition;
    if (call.callee.kind == Callee::Kind::unitary) call.callee.index += first_unitary;
    if (call.callee.kind == Callee::Kind::pauli_rotation) call.callee.index += first_pauli_string;
    for (Modifier& modifier : call.modifiers) apply(modifier.exponent);
    apply(call.angles);
    apply(call.operands, in_definition);
  }

  void apply(Measure& measure) const {
    for (std::size_t k = 0; k < measure.operands.size(); ++k)
      apply(measure.operands[k], k == 0 ? &qubits : &bits);
    apply(measure.variable);
  }

  void apply(Reset& reset) const { apply(reset.qubits, &qubits); }
  void apply(Loop& loop) const { apply(loop.values.items); }
  void apply(Branch& branch) const { apply(branch.condition); }
  void apply(WhileLoop& loop) const { apply(loop.condition); }
  void apply(Jump& /*jump*/) const {}
  void apply(Declaration& declaration) const { declaration.variable += first_variable; }

  void apply(Switch& choice) const {
    apply(choice.subject);
    for (Switch::Case& option : choice.cases) apply(option.values);
  }

  void apply(Assignment& assignment) const {
    apply(assignment.target);
    apply(assignment.value);
  }

  void apply(Alias& alias) const {
    alias.list += first_list;
    apply(alias.parts);
  }

  void apply(SubroutineCall& call) const {
    call.subroutine += first_subroutine;
    apply(call.qubits);
    apply(call.values);
    if (call.result) *call.result += first_variable;
  }

  void apply(ApplyChannel& channel) const {
    channel.channel += first_channel;
    apply(channel.qubits);
  }

  void apply(Subroutine& subroutine) const {
    for (Subroutine::Formal& formal : subroutine.formals)
      formal.index += formal.is_quantum ? first_list : first_variable;
    if (subroutine.result) *subroutine.result += first_variable;
    apply(subroutine.body, false);
  }

  void apply(Block& block, bool in_definition) const {
    const auto apply_to_action = [&]<typename Action>(Action& action) {
      if constexpr (std::is_same_v<Action, GateCall>) {
        apply(action, in_definition);
      } else {
        apply(action);
      }
    };
    for (Statement& statement : block) {
      apply(statement.position);
      std::visit(apply_to_action, statement.action);
      for (Block* inner : inner_blocks(statement)) apply(*inner, in_definition);
    }
  }
};

// Returns the index of the first item moved.
template <typename T>
int move_to_end(std::vector<T>& list, std::vector<T>& items) {
  const auto first = static_cast<int>(list.size());
  list.insert(list.end(), std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
  return first;
}

// Where each bit of `other` goes. Changes `tree` only if all of them fit.
std::vector<int> merge_registers(CircuitTree& tree, const CircuitTree& other) {
  std::vector<ClassicalRegister> registers = tree.classical_registers;
  int total = tree.bits;
  std::vector<int> bits;
  for (const ClassicalRegister& wanted : other.classical_registers) {
    int first = 0;
    auto found = registers.begin();
    for (; found != registers.end() && found->name != wanted.name; ++found) first += found->size;
    if (found == registers.end()) {
      registers.push_back(wanted);
      total += wanted.size;
    } else if (found->size != wanted.size) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("register {} has {} here but {} in the appended circuit",
                              in_quotes(wanted.name), counted(found->size, "bit"), wanted.size));
    }
    for (int k = 0; k < wanted.size; ++k) bits.push_back(first + k);
  }
  if (total > kMaxBits) {
    throw Error(ErrorKind::unsupported,
                fmt::format("the two circuits have more than {} classical bits", kMaxBits));
  }
  tree.classical_registers = std::move(registers);
  tree.bits = total;
  return bits;
}

// By the table's named inverse where there is one, so that the circuit reads as it would be written.
void invert_call(GateCall& call) {
  const GateInfo* gate = call.callee.kind == Callee::Kind::table ? &gate_table()[call.callee.index] : nullptr;
  if (gate == nullptr || gate->inverse.name.empty() || !call.modifiers.empty()) {
    call.modifiers.insert(call.modifiers.begin(), {.kind = Modifier::Kind::inverse});
    return;
  }
  std::vector<Formula> angles;
  for (std::size_t k = 0; k < call.angles.size(); ++k) {
    const int source = gate->inverse.angles.at(k);
    angles.push_back(call.angles[std::abs(source) - 1]);
    if (source < 0) angles.back().push_back({.op = Op::negate});
  }
  call.callee.index = gate_index(gate->inverse.name, gate->dialect);
  call.angles = std::move(angles);
}

// Otherwise the order of its statements decides classical values, or it reads bits.
bool can_be_reversed(const Block& block) {
  return std::ranges::all_of(block, [&](const Statement& statement) {
    if (const auto* loop = std::get_if<Loop>(&statement.action))
      return std::ranges::none_of(loop->values.items, reads_memory) && can_be_reversed(loop->body);
    const auto* call = std::get_if<GateCall>(&statement.action);
    if (call == nullptr)
      return std::holds_alternative<Measure>(statement.action) ||
             std::holds_alternative<Reset>(statement.action);
    const auto is_plain = [](const Operand& operand) {
      return std::ranges::none_of(operand.selection.items, reads_memory);
    };
    return std::ranges::none_of(call->angles, reads_memory) &&
           std::ranges::all_of(call->operands, is_plain) &&
           std::ranges::none_of(call->modifiers, reads_memory, &Modifier::exponent);
  });
}

void invert_block(Block& block) {
  std::erase_if(block, [](const Statement& statement) {
    return std::holds_alternative<Measure>(statement.action) ||
           std::holds_alternative<Reset>(statement.action);
  });
  std::ranges::reverse(block);
  for (Statement& statement : block) {
    if (auto* loop = std::get_if<Loop>(&statement.action)) {
      loop->backwards = !loop->backwards;
      invert_block(loop->body);
    } else {
      auto& call = std::get<GateCall>(statement.action);
      call.backwards = !call.backwards;
      invert_call(call);
    }
  }
}

void merge_into(CircuitTree& tree, CircuitTree& other, std::span<const int> qubits) {
  if (tree.variable_words + tree.variable_reals + other.variable_words + other.variable_reals >
      kMaxVariableWords) {
    throw Error(ErrorKind::unsupported,
                fmt::format("the variables of the two circuits take more than {} words", kMaxVariableWords));
  }
  Renumbering renumbering;
  renumbering.bits = merge_registers(tree, other);
  renumbering.qubits.assign(qubits.begin(), qubits.end());
  if (qubits.empty()) {
    renumbering.qubits.resize(other.qubits);
    std::iota(renumbering.qubits.begin(), renumbering.qubits.end(), 0);
  }
  for (const std::string& name : other.parameter_names)
    renumbering.parameters.push_back(tree.parameter(name));
  for (WireList& list : other.wire_lists) {
    for (int& wire : list.wires) wire = list.holds_bits ? renumbering.bits[wire] : renumbering.qubits[wire];
    if (list.alias != WireList::kNoAlias) list.alias += tree.aliases;
  }
  tree.aliases += other.aliases;
  renumbering.first_variable = static_cast<int>(tree.variables.size());
  for (Variable& variable : other.variables) tree.add_variable(std::move(variable));
  renumbering.first_channel = move_to_end(tree.channels, other.channels);
  renumbering.first_wide_integer = move_to_end(tree.wide_integers, other.wide_integers);
  renumbering.first_subroutine = static_cast<int>(tree.subroutines.size());
  renumbering.first_source = tree.sources.append(other.sources);
  renumbering.first_list = move_to_end(tree.wire_lists, other.wire_lists);
  renumbering.first_unitary = move_to_end(tree.unitaries, other.unitaries);
  renumbering.first_pauli_string = move_to_end(tree.pauli_strings, other.pauli_strings);
  renumbering.first_definition = static_cast<int>(tree.definitions.size());

  for (GateDefinition& definition : other.definitions) renumbering.apply(definition.body, true);
  for (Subroutine& subroutine : other.subroutines) renumbering.apply(subroutine);
  renumbering.apply(other.body, false);
  move_to_end(tree.subroutines, other.subroutines);
  move_to_end(tree.definitions, other.definitions);
  move_to_end(tree.body, other.body);
  for (std::string& name : other.duration_inputs) {
    if (std::ranges::count(tree.duration_inputs, name) == 0) tree.duration_inputs.push_back(std::move(name));
  }
  merge_warnings(tree.warnings, other.warnings);
}

}  // namespace

void append_tree(CircuitTree& tree, CircuitTree other, std::span<const int> qubits) {
  // Appending only lengthens lists, so if memory runs out on the way, cutting them back undoes it.
  const auto lists =
      std::tie(tree.body, tree.parameter_names, tree.classical_registers, tree.wire_lists, tree.definitions,
               tree.unitaries, tree.pauli_strings, tree.channels, tree.subroutines, tree.variables,
               tree.wide_integers, tree.duration_inputs, tree.warnings);
  auto counts = std::tie(tree.bits, tree.variable_words, tree.variable_reals, tree.aliases);
  const auto lengths = std::apply([](const auto&... list) { return std::array{std::ssize(list)...}; }, lists);
  const std::tuple<int, int, int, int> counts_before = counts;
  try {
    merge_into(tree, other, qubits);
  } catch (...) {
    auto length = lengths.begin();
    std::apply([&](auto&... list) { (list.erase(list.begin() + *length++, list.end()), ...); }, lists);
    counts = counts_before;
    std::erase_if(tree.parameter_index,
                  [&](const auto& named) { return named.second >= std::ssize(tree.parameter_names); });
    throw;
  }
}

void invert_tree(CircuitTree& tree) {
  if (can_be_reversed(tree.body)) {
    AngleGraph angles(tree.sources, tree.parameter_names);
    expand(tree, angles, [](const Operation& /*only_checked*/) {});
  } else {
    unroll(tree);
  }
  invert_block(tree.body);
  tree.subroutines.clear();
  tree.channels.clear();
  tree.classical_registers.clear();
  tree.bits = 0;
  // Operands refer to lists by index, so those of bits stay, empty.
  for (WireList& list : tree.wire_lists) {
    if (list.holds_bits) list.wires.clear();
  }
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
