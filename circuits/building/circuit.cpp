#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/circuit.hpp>

#include "circuits/building/composition.hpp"
#include "circuits/expansion/dynamic/machine.hpp"
#include "circuits/expansion/outline.hpp"
#include "circuits/formats/qasm/conditions.hpp"
#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/model/angles/expression_access.hpp"
#include "circuits/model/builder.hpp"
#include "circuits/model/gates/excitation.hpp"
#include "circuits/model/tree.hpp"
#include "circuits/noise/noise_rules.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp {
namespace {

using detail::CallArguments;
using detail::CircuitTree;
using detail::Formula;
using detail::in_quotes;
using detail::Op;
using detail::Operand;

std::vector<Operand> as_operands(const std::vector<int>& qubits) {
  std::vector<Operand> operands;
  operands.reserve(qubits.size());
  for (const int qubit : qubits) operands.push_back({.index = qubit});
  return operands;
}

Formula as_formula(CircuitTree& tree, const Expression& expression) {
  detail::NamedFormula named = detail::ExpressionAccess::contents(expression);
  for (detail::Term& term : named.formula) {
    if (term.op == Op::parameter) term.integer = tree.parameter(named.names[term.integer]);
    if (!std::isfinite(term.real)) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("an angle or exponent must be finite, not {}", term.real));
    }
  }
  // Finds a division by zero now, not when the circuit is run.
  static_cast<void>(detail::AngleGraph(tree.sources, tree.parameter_names).evaluate(named.formula, {}));
  return std::move(named.formula);
}

// Calls `add` with the arguments. If anything throws, parameters that they declared are taken back.
template <typename Add>
void add_call(CircuitTree& tree, const std::vector<int>& qubits, const std::vector<Expression>& angles,
              const Modifiers& modifiers, const Add& add) {
  const std::size_t declared = tree.parameter_names.size();
  try {
    CallArguments arguments = {.qubits = as_operands(qubits),
                               .controls = as_operands(modifiers.controls),
                               .negative_controls = as_operands(modifiers.negative_controls),
                               .inverse = modifiers.inverse};
    for (const Expression& angle : angles) arguments.angles.push_back(as_formula(tree, angle));
    if (modifiers.power) arguments.power = as_formula(tree, *modifiers.power);
    add(std::move(arguments));
  } catch (...) {
    for (; tree.parameter_names.size() > declared; tree.parameter_names.pop_back()) {
      tree.parameter_index.erase(tree.parameter_names.back());
    }
    throw;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): check_nesting and the readers bound it.
int nesting_of(const detail::Block& block) {
  int deepest = 0;
  for (const detail::Statement& statement : block) {
    for (const detail::Block* inner : inner_blocks(statement))
      deepest = std::max(deepest, 1 + nesting_of(*inner));
  }
  return deepest;
}

void check_nesting(const Circuit& inner) {
  if (nesting_of(detail::CircuitAccess::tree(inner).body) < detail::kMaxSyntaxDepth) return;
  throw Error(ErrorKind::unsupported,
              fmt::format("blocks are nested more than {} deep", detail::kMaxSyntaxDepth));
}

}  // namespace

Circuit::Circuit(int qubits) : tree_(std::make_unique<CircuitTree>()) {
  check_qubit_count(tree_->sources, qubits);
  tree_->qubits = qubits;
}

Circuit::Circuit(const Circuit& other) : tree_(std::make_unique<CircuitTree>(*other.tree_)) {}
Circuit::Circuit(Circuit&& other) noexcept = default;
Circuit& Circuit::operator=(Circuit&& other) noexcept = default;
Circuit::~Circuit() = default;

Circuit& Circuit::operator=(const Circuit& other) {
  if (this != &other) tree_ = std::make_unique<CircuitTree>(*other.tree_);
  return *this;
}

int Circuit::qubits() const { return tree_->qubits; }
const std::vector<std::string>& Circuit::parameter_names() const { return tree_->parameter_names; }
const std::vector<ClassicalRegister>& Circuit::classical_registers() const {
  return tree_->classical_registers;
}
const std::vector<std::string>& Circuit::warnings() const { return tree_->warnings; }

Expression Circuit::parameter(std::string_view name) {
  if (name.empty()) throw Error(ErrorKind::invalid_input, "a parameter needs a name");
  tree_->parameter(name);
  return detail::ExpressionAccess::parameter(name);
}

int Circuit::add_register(std::string_view name, int size) {
  if (name.empty()) throw Error(ErrorKind::invalid_input, "a register needs a name");
  if (std::ranges::count(tree_->classical_registers, name, &ClassicalRegister::name) > 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("register {} is already declared", in_quotes(name)));
  }
  return tree_->add_classical_register(name, size);
}

Circuit& Circuit::gate(std::string_view name, const std::vector<int>& qubits,
                       const std::vector<Expression>& angles, const Modifiers& modifiers) {
  add_call(*tree_, qubits, angles, modifiers,
           [&](CallArguments arguments) { add_gate(*tree_, name, std::move(arguments)); });
  return *this;
}

Circuit& Circuit::unitary(const std::vector<int>& qubits, std::vector<std::complex<double>> matrix,
                          const Modifiers& modifiers) {
  add_call(*tree_, qubits, {}, modifiers,
           [&](CallArguments arguments) { add_unitary(*tree_, std::move(matrix), std::move(arguments)); });
  return *this;
}

Circuit& Circuit::pauli_rotation(std::string_view paulis, const std::vector<int>& qubits,
                                 const Expression& angle, const Modifiers& modifiers) {
  add_call(*tree_, qubits, {angle}, modifiers,
           [&](CallArguments arguments) { add_pauli_rotation(*tree_, paulis, std::move(arguments)); });
  return *this;
}

Circuit& Circuit::pauli_rotation(const PauliString& string, const Expression& angle,
                                 const Modifiers& modifiers) {
  std::string letters;
  std::vector<int> qubits;
  for (const auto& [qubit, letter] : string.factors()) {
    letters += letter;
    qubits.push_back(qubit);
  }
  return pauli_rotation(letters, qubits, angle, modifiers);
}

Circuit& Circuit::ladder_rotation(std::string_view letters, const std::vector<int>& qubits,
                                  const Expression& angle, const Modifiers& modifiers) {
  add_call(*tree_, qubits, {angle}, modifiers,
           [&](CallArguments arguments) { add_excitation(*tree_, letters, std::move(arguments)); });
  return *this;
}

Circuit& Circuit::excitation(const std::vector<int>& from, const std::vector<int>& to,
                             const Expression& angle, const Modifiers& modifiers) {
  std::vector<int> modes = from;
  modes.insert(modes.end(), to.begin(), to.end());
  check_qubits(*tree_, as_operands(modes), "excitation");
  detail::LadderString ladder = detail::excitation_string(from, to);
  for (const int qubit : modifiers.controls) ladder.fix_parity_qubit(qubit, true);
  for (const int qubit : modifiers.negative_controls) ladder.fix_parity_qubit(qubit, false);
  return ladder_rotation(ladder.letters, ladder.qubits, angle, modifiers);
}

Circuit& Circuit::global_phase(const Expression& angle, const Modifiers& modifiers) {
  return gate("gphase", {}, {angle}, modifiers);
}

Circuit& Circuit::measure(int qubit, int bit) {
  add_measurement(*tree_, {.index = qubit}, {.index = bit});
  return *this;
}

Circuit& Circuit::measure_all(std::string_view register_name) {
  const int first = add_register(register_name, qubits());
  for (int qubit = 0; qubit < qubits(); ++qubit) measure(qubit, first + qubit);
  return *this;
}

Circuit& Circuit::reset(int qubit) {
  add_reset(*tree_, {.index = qubit}, {});
  return *this;
}

Circuit& Circuit::channel(const std::vector<int>& qubits, const Channel& channel) {
  check_qubits(*tree_, as_operands(qubits), "channel");
  tree_->body.push_back(make_channel(*tree_, detail::kraus_of(channel), as_operands(qubits), {}));
  return *this;
}

Circuit& Circuit::append(const Circuit& other, const std::vector<int>& qubits) {
  const std::size_t room = qubits.empty() ? tree_->qubits : qubits.size();
  if (qubits.empty() ? std::cmp_greater(other.qubits(), room) : std::cmp_not_equal(other.qubits(), room)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot append a circuit of {} on {}", detail::counted(other.qubits(), "qubit"),
                            detail::counted(room, "qubit")));
  }
  check_qubits(*tree_, as_operands(qubits), "append");
  append_tree(*tree_, *other.tree_, qubits);
  return *this;
}

Circuit& Circuit::append_if(const std::vector<int>& bits, std::uint64_t value, const Circuit& other,
                            const std::vector<int>& qubits) {
  check_nesting(other);
  Formula condition = condition_on_bits(*tree_, bits, value);
  const std::size_t first = tree_->body.size();
  append(other, qubits);
  add_branch(*tree_, std::move(condition), take_statements(*tree_, first), {});
  return *this;
}

Circuit& Circuit::if_else(std::string_view condition, const Circuit& then, const Circuit& otherwise) {
  // As one, so that neither is added unless both can be.
  Circuit both(qubits());
  check_nesting(both.append(then).append(otherwise));
  Formula formula = parse_condition(*tree_, condition);
  const std::size_t first = tree_->body.size();
  const std::size_t middle = first + then.tree_->body.size();
  append(both);
  detail::Block second = take_statements(*tree_, middle);
  add_branch(*tree_, std::move(formula), take_statements(*tree_, first), std::move(second));
  return *this;
}

Circuit& Circuit::while_loop(std::string_view condition, const Circuit& body) {
  check_nesting(body);
  Formula formula = parse_condition(*tree_, condition);
  const std::size_t first = tree_->body.size();
  append(body);
  add_while(*tree_, std::move(formula), take_statements(*tree_, first));
  return *this;
}

Circuit& Circuit::break_loop() {
  tree_->body.push_back({.action = detail::Jump{.kind = detail::Jump::Kind::leave_loop}});
  return *this;
}

Circuit& Circuit::continue_loop() {
  tree_->body.push_back({.action = detail::Jump{.kind = detail::Jump::Kind::next_turn}});
  return *this;
}

Circuit Circuit::inverse() const {
  Circuit result = *this;
  invert_tree(*result.tree_);
  return result;
}

std::vector<double> bind_parameters(const Circuit& circuit, const std::map<std::string, double>& values) {
  const CircuitTree& tree = detail::CircuitAccess::tree(circuit);
  std::vector<std::string> unknown;
  for (const auto& [name, value] : values) {
    const bool is_duration = std::ranges::count(tree.duration_inputs, name.substr(0, name.find('['))) > 0;
    if (!tree.parameter_index.contains(name) && !is_duration) unknown.push_back(name);
  }
  std::vector<std::string> missing;
  std::vector<double> bound;
  for (const std::string& name : tree.parameter_names) {
    if (const auto found = values.find(name); found != values.end()) {
      bound.push_back(found->second);
    } else {
      missing.push_back(name);
    }
  }
  if (unknown.empty() && missing.empty()) return bound;
  const std::vector<std::string>& wrong = unknown.empty() ? missing : unknown;
  const std::vector<std::string_view> unbound(missing.begin(), missing.end());
  const std::string guess = unknown.size() == 1 ? detail::suggestion(unknown[0], unbound) : "";
  const std::string all = wrong == tree.parameter_names
                              ? ""
                              : "; the circuit's parameters are: " + detail::listed(tree.parameter_names);
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} parameter{} {}{}{}", unknown.empty() ? "no value for" : "unknown",
                          wrong.size() == 1 ? "" : "s", detail::listed(wrong), all, guess));
}

std::vector<Measurement> final_measurements(const Circuit& circuit) {
  return outline_of(detail::CircuitAccess::tree(circuit)).measurements;
}

bool is_dynamic(const Circuit& circuit) { return !is_static(detail::CircuitAccess::tree(circuit)); }

}  // namespace ketwarp
