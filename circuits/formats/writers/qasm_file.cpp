#include "circuits/formats/writers/qasm_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/dialects.hpp"

namespace ketwarp::detail {
namespace {

// The first of them are the first operands.
std::string modifiers_of(std::span<const Control> controls) {
  std::string text;
  for (auto first = controls.begin(); first != controls.end();) {
    const auto last = std::ranges::find(first, controls.end(), !first->value, &Control::value);
    text += first->value ? "ctrl" : "negctrl";
    text += last - first == 1 ? " @ " : fmt::format("({}) @ ", last - first);
    first = last;
  }
  return text;
}

std::string call(std::string_view name, std::span<const WrittenAngle> angles, std::string_view operands) {
  const std::string list = joined(angles, [](const WrittenAngle& angle) { return angle.text(); });
  return fmt::format("{}{}{}{}", name, list.empty() ? "" : fmt::format("({})", list),
                     operands.empty() ? "" : " ", operands);
}

// The same gate with no `inverse`, if the table has its inverse.
ListedGate without_inverse(const ListedGate& gate) {
  if (!gate.inverse || gate.gate == nullptr || gate.gate->inverse.name.empty()) return gate;
  ListedGate result = gate;
  result.gate = &gate_table()[gate_index(gate.gate->inverse.name)];
  result.inverse = false;
  for (std::size_t k = 0; k < gate.angles.size(); ++k) {
    const int source = gate.gate->inverse.angles.at(k);
    result.angles[k] = gate.angles[std::abs(source) - 1].times(source < 0 ? -1 : 1);
  }
  return result;
}

}  // namespace

QasmFile::QasmFile(const CircuitTree& tree, int version, BoundParameters bound)
    : tree_(&tree),
      version_(version),
      has_inputs_(!bound),
      identifiers_(version == 2 ? Identifiers::Language::openqasm2 : Identifiers::Language::openqasm3),
      formulas_(tree, names_) {
  if (bound) {
    for (const double value : *bound) names_.parameters.push_back(real_literal(value));
  } else {
    names_.parameters = identifiers_.claim_all(tree.parameter_names);
    warn_of_renaming("parameter", tree.parameter_names, names_.parameters, warnings_);
  }
  std::vector<std::string> registers;
  registers.reserve(tree.classical_registers.size());
  for (const ClassicalRegister& bits : tree.classical_registers) registers.push_back(bits.name);
  names_.registers = identifiers_.claim_all(registers);
  warn_of_renaming("register", registers, names_.registers, warnings_);
  qubit_register_ = claim("q");
}

std::string QasmFile::qubit(int index) const { return fmt::format("{}[{}]", qubit_register_, index); }

// Empty if the header lacks the gate, or gives its name another phase that matters.
std::string_view QasmFile::header_name(const GateInfo& gate) const {
  if (version_ == 3) {
    const bool is_standard = gate.name == "gphase" || header_defines("stdgates.inc", gate.name);
    return gate.dialect == Dialect::openqasm3 || (is_standard && gate.name != "u2") ? gate.name : "";
  }
  const auto is_in_header = [](std::string_view name) { return header_defines("qelib1.inc", name); };
  if (is_in_header(gate.name)) return gate.name;
  const auto alias = std::ranges::find_if(gate.aliases, is_in_header);
  return alias == gate.aliases.end() ? "" : *alias;
}

const std::string& QasmFile::name_of(const GateInfo& gate) {
  std::string& name = gate_names_[&gate];
  if (name.empty()) name = header_name(gate);
  if (name.empty()) name = define(gate.name, {.gate = &gate}, gate.targets, gate.parameters);
  return name;
}

// Shared by all definitions, and never a name that something else has.
const std::string& QasmFile::formal(std::string_view wanted) {
  auto found = formals_.find(wanted);
  if (found == formals_.end()) found = formals_.emplace(wanted, claim(wanted)).first;
  return found->second;
}

std::string QasmFile::define(std::string_view wanted, ListedGate kind, std::size_t targets,
                             std::span<const std::string_view> parameters) {
  std::vector<Control> controls;
  for (const char value : kind.gate != nullptr ? kind.gate->controls : "")
    controls.push_back({.qubit = static_cast<int>(controls.size()), .value = value == '1'});
  std::vector<int> own_targets;
  while (own_targets.size() < targets)
    own_targets.push_back(static_cast<int>(controls.size() + own_targets.size()));
  kind.controls = controls;
  kind.targets = own_targets;
  // Qiskit binds a definition's parameters in alphabetical order.
  for (std::size_t k = 0; k < parameters.size(); ++k)
    kind.angles.push_back({.weight = 1, .expression = formal(fmt::format("p{}_{}", k, parameters[k]))});

  const QubitNames qubits = [&](int index) { return formal(fmt::format("q{}", index)); };
  std::string name = claim(wanted);
  definitions_.open("gate " + call(name, kind.angles, joined(kind.own_qubits(), qubits)));
  write_basic_gates(kind, qubits, [&](std::string_view line) { definitions_.line(line); });
  definitions_.close();
  return name;
}

std::string QasmFile::statement(const BasicGate& basic, const QubitNames& qubits) const {
  std::span<const Control> controls = basic.controls;
  std::string name(version_ == 2 && basic.name == "p" ? "u1" : basic.name);
  const std::string named = std::string(controls.size(), 'c') + name;
  if (std::ranges::all_of(controls, &Control::value) &&
      (version_ == 2 || header_defines("stdgates.inc", named))) {
    name = named;
    controls = {};
  }
  std::string operands;
  for (const Control& control : basic.controls) operands.append(qubits(control.qubit)).append(", ");
  if (basic.name != "gphase") operands += qubits(basic.target);
  return modifiers_of(controls) + call(name, {&basic.angle, basic.has_angle() ? 1U : 0U}, operands) + ";";
}

void QasmFile::write_basic_gates(const ListedGate& gate, const QubitNames& qubits, const Sink& sink) const {
  const std::function<void(const BasicGate&)> write = [&](const BasicGate& basic) {
    sink(statement(basic, qubits));
  };
  for (const BasicGate& basic : basic_gates_of(gate)) {
    if (version_ == 3) {
      write(basic);
    } else if (basic.name != "gphase") {
      reduce_controls(basic, write);
    }
  }
}

void QasmFile::write_gate(const ListedGate& given, const Sink& sink) {
  const ListedGate gate = without_inverse(given);
  const QubitNames qubits = [&](int index) { return qubit(index); };
  const std::span<const Control> added = gate.added_controls();
  // Other tools are slow to control a defined gate, and some fail at it.
  const bool is_one_call =
      gate.gate != nullptr && !gate.inverse && gate.gate->targets > 0 && gate.gate->name != "u0" &&
      (added.empty() ||
       (version_ == 3 && gate.angles.empty() && gate.gate->name != "id" && !header_name(*gate.gate).empty()));
  if (!is_one_call) {
    write_basic_gates(gate, qubits, sink);
    return;
  }
  std::string operands;
  for (const Control& control : added) operands.append(qubit(control.qubit)).append(", ");
  operands += joined(gate.own_qubits(), qubits);
  sink(modifiers_of(added) + call(name_of(*gate.gate), gate.angles, operands) + ";");
}

WrittenCircuit QasmFile::finish() {
  SourceText text;
  text.line(fmt::format("OPENQASM {}.0;", version_));
  text.line(version_ == 2 ? "include \"qelib1.inc\";" : "include \"stdgates.inc\";");
  for (std::size_t k = 0; has_inputs_ && k < names_.parameters.size(); ++k)
    text.line(fmt::format("input float[64] {};", names_.parameters[k]));
  text.append(definitions_.take());
  const auto declare = [&](std::string_view old_word, std::string_view type, std::string_view name,
                           int size) {
    text.line(version_ == 2 ? fmt::format("{} {}[{}];", old_word, name, size)
                            : fmt::format("{}[{}] {};", type, size, name));
  };
  declare("qreg", "qubit", qubit_register_, tree_->qubits);
  for (std::size_t k = 0; k < names_.registers.size(); ++k)
    declare("creg", "bit", names_.registers[k], tree_->classical_registers[k].size);
  text.append(body_.take());
  return {.text = text.take(), .warnings = std::move(warnings_)};
}

std::string kraus_pragma(std::span<const Matrix> kraus, std::vector<std::string> qubits) {
  const auto entry = [](HostComplex z) {
    if (z.imag() == 0) return real_literal(z.real());
    return fmt::format("{} {} {}im", real_literal(z.real()), z.imag() < 0 ? '-' : '+',
                       real_literal(std::abs(z.imag())));
  };
  // Braket's first qubit is the highest bit.
  std::ranges::reverse(qubits);
  return fmt::format("#pragma braket noise kraus({}) {}",
                     joined(kraus, [&](const Matrix& matrix) { return rows_of(matrix, entry); }),
                     joined(qubits, std::identity()));
}

}  // namespace ketwarp::detail
