// Writes a tree as it is, for programs whose variables, loops or subroutines depend on measurements.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/outcome_flow.hpp"
#include "circuits/formats/writers/qasm_file.hpp"
#include "circuits/formats/writers/writers.hpp"
#include "circuits/model/gates/excitation.hpp"

// NOLINTBEGIN(misc-no-recursion): the readers bound the nesting of blocks.
namespace ketwarp::detail {
namespace {

constexpr std::array kRealOps = {Op::real, Op::parameter, Op::to_real, Op::to_angle, Op::divide, Op::power};

// One more than the last subroutine that it calls.
int subroutines_needed(const Statement& statement) {
  const auto* call = std::get_if<SubroutineCall>(&statement.action);
  int needed = call != nullptr ? call->subroutine + 1 : 0;
  for (const Block* block : inner_blocks(statement)) {
    for (const Statement& inner : *block) needed = std::max(needed, subroutines_needed(inner));
  }
  return needed;
}

class ProgramWriter {
 public:
  ProgramWriter(const CircuitTree& tree, BoundParameters bound)
      : tree_(&tree),
        file_(tree, 3, bound),
        names_(&file_.names()),
        text_(&file_.body()),
        flow_(trace_outcomes(tree)) {
    for (const Variable& variable : tree.variables)
      names_->variables.push_back(file_.claim(variable.name.empty() ? "result" : variable.name));
    for (const WireList& list : tree.wire_lists)
      names_->aliases.push_back(list.alias == WireList::kNoAlias ? "" : file_.claim(list.name));
  }

  WrittenCircuit write() {
    name_qubit_registers();
    for (const GateDefinition& definition : tree_->definitions) write_definition(definition);
    for (std::span<const Statement> rest = tree_->body; !rest.empty();) {
      const bool is_scoped = needs_scope(rest.front());
      const std::size_t count = is_scoped ? scope_length(rest) : 1;
      if (is_scoped) {
        write_in_scope(rest.first(count));
      } else {
        write_subroutines_for(rest.front());
        write(rest.front());
      }
      rest = rest.subspan(count);
    }
    return file_.finish();
  }

 private:
  // If it were declared outside all blocks. There, only the result of a call is such a variable.
  [[nodiscard]] bool would_join_counts(std::int64_t index) const {
    const Variable& variable = tree_->variables[index];
    if (!flow_.reaches_registers && flow_.variables[index].holds_outcomes && variable.type.stored_bits() > 0)
      return true;
    return variable.type.kind == ClassicalType::Kind::bits && variable.dimensions.empty();
  }

  [[nodiscard]] bool needs_scope(const Statement& statement) const {
    const auto* declared = std::get_if<Declaration>(&statement.action);
    return declared != nullptr && would_join_counts(declared->variable);
  }

  // A scope ends before an alias, which subroutines may use, unless that alias reads a result of the scope.
  [[nodiscard]] std::size_t scope_length(std::span<const Statement> statements) const {
    const auto reads_result = [&](const Term& term) {
      return term.op == Op::variable && would_join_counts(term.integer);
    };
    for (std::size_t k = 0; k < statements.size(); ++k) {
      const auto* alias = std::get_if<Alias>(&statements[k].action);
      if (alias == nullptr) continue;
      for (const Operand& part : alias->parts) {
        for (const Formula& item : part.selection.items) {
          if (std::ranges::any_of(item, reads_result)) return statements.size();
        }
      }
      return k;
    }
    return statements.size();
  }

  // Keeps those variables out of the count keys.
  void write_in_scope(std::span<const Statement> statements) {
    const auto is_global = [&](const Statement& statement) {
      return std::holds_alternative<Declaration>(statement.action) && !needs_scope(statement);
    };
    for (const Statement& statement : statements) {
      if (is_global(statement)) write(statement);
      if (const auto* alias = std::get_if<Alias>(&statement.action)) hidden_aliases_.insert(alias->list);
      write_subroutines_for(statement);
    }
    hidden_aliases_.clear();
    text_->open("if (true)");
    for (const Statement& statement : statements) {
      if (!is_global(statement)) write(statement);
    }
    text_->close();
  }

  void require_visible(std::int64_t list) const {
    if (!hidden_aliases_.contains(list)) return;
    tree_->sources.fail(position_,
                        "a subroutine's use of an outer alias cannot be written once a 'let' has called a "
                        "subroutine that returns bits; assign that result to a variable first",
                        ErrorKind::unsupported);
  }

  // As late as can be, since a subroutine may use what has been declared so far.
  void write_subroutines_for(const Statement& statement) {
    for (const int needed = subroutines_needed(statement); std::ssize(subroutines_) < needed;)
      write_subroutine(tree_->subroutines[subroutines_.size()]);
  }

  void name_qubit_registers() {
    for (std::size_t k = 0; k < tree_->wire_lists.size(); ++k) {
      const WireList& list = tree_->wire_lists[k];
      if (list.holds_bits || list.is_scalar || list.wires.empty()) continue;
      std::string& name = names_->aliases[k];
      const bool is_run = std::ranges::is_sorted(list.wires) &&
                          list.wires.back() - list.wires.front() + 1 == std::ssize(list.wires);
      if (is_run && std::ssize(list.wires) == tree_->qubits) {
        name = file_.qubit_register();
        continue;
      }
      name = file_.claim(list.name);
      const std::string members =
          is_run ? fmt::format("{}:{}", list.wires.front(), list.wires.back())
                 : fmt::format("{{{}}}", joined(list.wires, [](int wire) { return std::to_string(wire); }));
      text_->line(fmt::format("let {} = {}[{}];", name, file_.qubit_register(), members));
    }
  }

  // The same few names serve all definitions and loops.
  const std::string& local_name(std::string_view stem, std::size_t number) {
    std::string& name = local_names_[fmt::format("{}{}", stem, number)];
    if (name.empty()) name = file_.claim(fmt::format("{}{}", stem, number));
    return name;
  }

  void write_definition(const GateDefinition& definition) {
    std::vector<std::string>& locals = names_->locals;
    while (locals.size() < definition.parameters) locals.push_back(local_name("a", locals.size()));
    while (gate_qubits_.size() < definition.qubits)
      gate_qubits_.push_back(local_name("w", gate_qubits_.size()));
    definitions_.push_back(file_.claim(definition.name));
    const std::string formals = locals.empty() ? "" : fmt::format("({})", joined(locals, std::identity()));
    write_block(
        fmt::format("gate {}{} {}", definitions_.back(), formals, joined(gate_qubits_, std::identity())),
        definition.body);
    locals.clear();
    gate_qubits_.clear();
  }

  [[nodiscard]] std::string declaration(int variable) const {
    const Variable& declared = tree_->variables[variable];
    const std::string sizes = joined(declared.dimensions, [](int size) { return std::to_string(size); });
    return fmt::format(
        "{} {}",
        sizes.empty() ? declared.type.name() : fmt::format("array[{}, {}]", declared.type.name(), sizes),
        names_->variables[variable]);
  }

  void write_subroutine(const Subroutine& subroutine) {
    const std::string formals = joined(subroutine.formals, [&](const Subroutine::Formal& formal) {
      if (!formal.is_quantum)
        return (tree_->variables[formal.index].dimensions.empty() ? "" : "readonly ") +
               declaration(formal.index);
      const std::string size =
          tree_->wire_lists[formal.index].is_scalar ? "" : fmt::format("[{}]", formal.qubits);
      return fmt::format("qubit{} {}", size, names_->aliases[formal.index]);
    });
    subroutines_.push_back(file_.claim(subroutine.name));
    result_ = subroutine.result;
    text_->open(fmt::format("def {}({}){}", subroutines_.back(), formals,
                            result_ ? " -> " + tree_->variables[*result_].type.name() : ""));
    if (subroutine.result) text_->line(declaration(*subroutine.result) + ";");
    for (const Statement& statement : subroutine.body) write(statement);
    text_->close();
  }

  // A loop variable that is declared an int needs no cast to one.
  [[nodiscard]] std::string formula(const Formula& given, bool divides_as_reals = false) const {
    Formula plain;
    for (const Term& term : given) {
      if (term.op == Op::bits) require_visible(term.integer);
      const bool is_needless = term.op == Op::to_integer && plain.back().op == Op::local &&
                               std::ranges::count(integer_locals_, plain.back().integer) > 0;
      if (!is_needless) plain.push_back(term);
    }
    return plain.empty() ? "" : file_.formulas().write(plain, divides_as_reals);
  }

  [[nodiscard]] std::string formulas(const std::vector<Formula>& items) const {
    return joined(items, [&](const Formula& item) { return formula(item); });
  }

  [[nodiscard]] std::string selection(const Selection& chosen) const {
    if (chosen.kind == Selection::Kind::index) return formula(chosen.items[0]);
    if (chosen.kind == Selection::Kind::set) return fmt::format("{{{}}}", formulas(chosen.items));
    const std::string step = formula(chosen.items[1]);
    return fmt::format("{}:{}{}", formula(chosen.items[0]), step.empty() ? "" : step + ":",
                       formula(chosen.items[2]));
  }

  [[nodiscard]] std::string operand(const Operand& given, bool holds_bits = false) {
    const auto wire = [&](int index, bool is_bit) {
      return is_bit ? file_.formulas().bit(index) : file_.qubit(index);
    };
    if (given.list == Operand::kNoList)
      return gate_qubits_.empty() ? wire(given.index, holds_bits) : gate_qubits_[given.index];
    require_visible(given.list);
    const WireList& list = tree_->wire_lists[given.list];
    const bool is_alias = list.alias != WireList::kNoAlias;
    const bool is_fixed = given.selection.kind == Selection::Kind::fixed;
    if (!is_alias && (is_fixed || list.is_scalar)) return wire(list.wires[given.index], list.holds_bits);
    std::string name = list.holds_bits && !is_alias ? formula({{.op = Op::bits, .integer = given.list}})
                                                    : names_->aliases[given.list];
    if (list.is_scalar || given.selection.kind == Selection::Kind::all) return name;
    return fmt::format("{}[{}]", name, is_fixed ? std::to_string(given.index) : selection(given.selection));
  }

  [[nodiscard]] std::string operands(const std::vector<Operand>& given, std::string_view separator = ", ") {
    return joined(given, [&](const Operand& one) { return operand(one); }, separator);
  }

  [[nodiscard]] std::string name_of(Callee callee) {
    if (callee.kind == Callee::Kind::table) return file_.name_of(gate_table()[callee.index]);
    if (callee.kind == Callee::Kind::definition) return definitions_[callee.index];
    if (callee.kind == Callee::Kind::unitary) {
      const Matrix& matrix = *tree_->unitaries[callee.index];
      return file_.define("unitary", {.matrix = &matrix}, std::countr_zero(matrix.order), {});
    }
    const std::string_view letters = tree_->pauli_strings[callee.index];
    const std::string_view angle = "theta";
    return file_.define(is_ladder_string(letters) ? "excitation" : "pauli_rotation", {.paulis = letters},
                        letters.size(), {&angle, 1});
  }

  void write(const Statement& statement) {
    position_ = statement.position;
    std::visit([&](const auto& action) { this->write(action); }, statement.action);
  }

  void write_block(std::string_view head, const Block& block) {
    text_->open(head);
    for (const Statement& statement : block) write(statement);
    text_->close();
  }

  void require_forwards(bool backwards) const {
    if (backwards) {
      tree_->sources.fail(position_,
                          "an inverted loop or broadcast cannot be written among classical statements",
                          ErrorKind::unsupported);
    }
  }

  void write(const GateCall& call) {
    require_forwards(call.backwards && !std::ranges::all_of(call.operands, &Operand::is_single));
    std::string text;
    for (const Modifier& modifier : call.modifiers) {
      text += modifier.kind == Modifier::Kind::inverse ? "inv"
              : modifier.kind == Modifier::Kind::power
                  ? fmt::format("pow({})", formula(modifier.exponent, true))
              : modifier.kind == Modifier::Kind::control ? "ctrl"
                                                         : "negctrl";
      text += modifier.count > 1 ? fmt::format("({}) @ ", modifier.count) : " @ ";
    }
    text += name_of(call.callee);
    if (!call.angles.empty()) text += fmt::format("({})", formulas(call.angles));
    text_->line(fmt::format("{}{}{};", text, call.operands.empty() ? "" : " ", operands(call.operands)));
  }

  void write(const Measure& measure) {
    const std::string target =
        measure.operands.size() == 2 ? operand(measure.operands[1], true) : formula(measure.variable);
    text_->line(
        fmt::format("{}measure {};", target.empty() ? "" : target + " = ", operand(measure.operands[0])));
  }

  [[nodiscard]] bool may_be_real(const Term& term) const {
    if (term.op == Op::variable) return tree_->variables[term.integer].has_reals();
    if (term.op == Op::local) return std::ranges::count(integer_locals_, term.integer) == 0;
    const bool is_real_function = term.op >= Op::sin && term.op <= Op::ceiling;
    return is_real_function || std::ranges::count(kRealOps, term.op) > 0;
  }

  void write(const Loop& loop) {
    require_forwards(loop.backwards);
    const bool is_set = loop.values.kind == Selection::Kind::set;
    const auto is_real = [&](const Formula& item) {
      return std::ranges::any_of(item, [&](const Term& term) { return may_be_real(term); });
    };
    const bool counts = !is_set || std::ranges::none_of(loop.values.items, is_real);
    const std::string values = is_set ? selection(loop.values) : fmt::format("[{}]", selection(loop.values));
    std::vector<std::string>& locals = names_->locals;
    if (counts) integer_locals_.push_back(std::ssize(locals));
    locals.push_back(local_name("i", locals.size()));
    // Each use of the variable has a cast to the type that it was declared with.
    write_block(fmt::format("for {} {} in {}", counts ? "int" : "float", locals.back(), values), loop.body);
    locals.pop_back();
    if (counts) integer_locals_.pop_back();
  }

  void write(const Branch& branch) {
    text_->open(fmt::format("if ({})", formula(branch.condition)));
    for (const Statement& statement : branch.body) write(statement);
    if (!branch.otherwise.empty()) text_->reopen("else");
    for (const Statement& statement : branch.otherwise) write(statement);
    text_->close();
  }

  void write(const Switch& choice) {
    text_->open(fmt::format("switch ({})", formula(choice.subject)));
    for (const Switch::Case& option : choice.cases)
      write_block(option.values.empty() ? "default" : "case " + formulas(option.values), option.body);
    text_->close();
  }

  void write(const Jump& jump) {
    switch (jump.kind) {
      case Jump::Kind::leave_loop: text_->line("break;"); break;
      case Jump::Kind::next_turn: text_->line("continue;"); break;
      case Jump::Kind::end: text_->line("end;"); break;
      case Jump::Kind::leave_subroutine:
        text_->line(result_ ? fmt::format("return {};", names_->variables[*result_]) : "return;");
    }
  }

  void write(const SubroutineCall& call) {
    auto qubits = call.qubits.begin();
    auto value = call.values.begin();
    const std::string arguments =
        joined(tree_->subroutines[call.subroutine].formals, [&](const Subroutine::Formal& formal) {
          return formal.is_quantum ? operand(*qubits++) : formula(*value++);
        });
    const std::string target = call.result ? names_->variables[*call.result] + " = " : "";
    text_->line(fmt::format("{}{}({});", target, subroutines_[call.subroutine], arguments));
  }

  void write(const ApplyChannel& noise) {
    std::vector<std::string> qubits;
    qubits.reserve(noise.qubits.size());
    for (const Operand& qubit : noise.qubits) qubits.push_back(operand(qubit));
    text_->line(kraus_pragma(*tree_->channels[noise.channel], std::move(qubits)));
  }

  void write(const Reset& reset) { text_->line(fmt::format("reset {};", operand(reset.qubits))); }
  void write(const WhileLoop& loop) {
    write_block(fmt::format("while ({})", formula(loop.condition)), loop.body);
  }
  void write(const Declaration& declared) { text_->line(declaration(declared.variable) + ";"); }
  void write(const Assignment& assignment) {
    text_->line(fmt::format("{} = {};", formula(assignment.target), formula(assignment.value)));
  }
  void write(const Alias& alias) {
    text_->line(fmt::format("let {} = {};", names_->aliases[alias.list], operands(alias.parts, " ++ ")));
  }

  const CircuitTree* tree_;
  QasmFile file_;
  Spellings* names_;
  SourceText* text_;
  OutcomeFlow flow_;

  // The names of those written so far.
  std::vector<std::string> definitions_;
  std::vector<std::string> subroutines_;
  std::map<std::string, std::string> local_names_;
  // Of what is being written.
  std::vector<std::string> gate_qubits_;
  std::vector<std::int64_t> integer_locals_;
  std::set<std::int64_t> hidden_aliases_;  // From a subroutine, by the scope that follows it.
  std::optional<int> result_;
  Position position_;
};

}  // namespace

WrittenCircuit write_qasm3_program(const CircuitTree& tree, BoundParameters bound) {
  return ProgramWriter(tree, bound).write();
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
