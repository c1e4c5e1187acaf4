// Definitions and calls of gates, and their operands.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/dialects.hpp"
#include "circuits/formats/qasm/parser.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

bool is_modifier(std::string_view word) {
  return word == "ctrl" || word == "negctrl" || word == "inv" || word == "pow";
}

// The place of the first operand that repeats an earlier one, among a gate's own qubits.
std::optional<Position> find_repeat(const std::vector<Operand>& operands) {
  std::vector<bool> seen;
  for (const Operand& operand : operands) {
    seen.resize(std::max<std::size_t>(seen.size(), operand.index + 1));
    if (seen[operand.index]) return operand.position;
    seen[operand.index] = true;
  }
  return {};
}

}  // namespace

void QasmParser::parse_definition(const Token& keyword, Block& /*block*/) {
  const Token name = lexer_.expect(Token::Kind::name, "a gate name");
  const bool is_opaque = keyword.text == "opaque";
  if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("the gate's qubits");
  check_definable(name);
  open_scope();
  GateDefinition definition = {.name = std::string(name.text)};
  if (lexer_.accept("(")) {
    definition.parameters = parse_formals(Symbol::Kind::value, ")");
    lexer_.expect(")");
  }
  definition.qubits = parse_formals(Symbol::Kind::gate_qubit, is_opaque ? ";" : "{");
  if (is_opaque) {
    lexer_.expect(";");
    // Qiskit declares its delay in this way.
    if (name.text != "delay") gates_[name.text] = {.kind = Gate::Kind::opaque};
    close_scope();
    return;
  }

  if (!lexer_.at("{")) lexer_.fail_expecting("'{'");
  gates_[name.text] = {.kind = Gate::Kind::being_defined};
  defining_ = name.text;
  locals_ = definition.parameters;
  parameter_is_used_.assign(definition.parameters, false);
  parse_body(definition.body);
  std::size_t unused = 0;
  while (unused < definition.parameters && !parameter_is_used_[definition.parameters - 1 - unused]) ++unused;
  parameter_is_used_.clear();
  locals_ = 0;
  defining_ = {};
  close_scope();
  definition.least_calls = 1 + least_calls(*tree_, definition.body);
  gates_[name.text] = {
      .callee = {.kind = Callee::Kind::definition, .index = static_cast<int>(tree_->definitions.size())},
      .parameters = definition.parameters,
      .qubits = definition.qubits,
      .unused_parameters = unused};
  tree_->definitions.push_back(std::move(definition));
}

std::size_t QasmParser::parse_formals(Symbol::Kind kind, std::string_view closer) {
  int count = 0;
  while (!lexer_.at(closer)) {
    const Token name =
        lexer_.expect(Token::Kind::name, kind == Symbol::Kind::value ? "a parameter name" : "a qubit name");
    declare(name, {.kind = kind, .index = count, .formula = {{.op = Op::local, .integer = count}}});
    ++count;
    if (!lexer_.accept(",")) break;
  }
  return count;
}

void QasmParser::check_definable(const Token& name) const {
  const std::string gate = "gate " + in_quotes(name.text);
  const Keyword* keyword = find_keyword(name.text);
  const bool is_primitive = name.text == "U" || name.text == (version_ == 2 ? "CX" : "gphase");
  const bool is_keyword =
      keyword != nullptr && keyword->since_version <= version_ && (version_ == 3 || name.text != "delay");
  if (is_primitive || is_keyword)
    fail(name, fmt::format("{} cannot be defined: the name is part of the language", gate));
  if (const auto found = symbols_.find(name.text);
      found != symbols_.end() && found->second.kind == Symbol::Kind::subroutine)
    fail(name, fmt::format("{} cannot be defined: a subroutine has that name", gate));
  for (const std::string_view header : standard_headers_) {
    if (header_defines(header, name.text))
      fail(name, fmt::format("{} is already defined, by {}", gate, header));
  }
  if (const auto found = gates_.find(name.text); found != gates_.end()) {
    const bool was_built_in =
        found->second.kind == Gate::Kind::callable && found->second.callee.kind == Callee::Kind::table;
    fail(name, gate + (was_built_in ? " is defined after its first use" : " is already defined"));
  }
}

void QasmParser::parse_call(const Token& first, Block& block) {
  GateCall call;
  Token name = first;
  std::size_t controls = 0;
  while (version_ == 3 && is_modifier(name.text)) {
    call.modifiers.push_back(parse_modifier(name));
    controls += call.modifiers.back().count;
    name = lexer_.expect(Token::Kind::name, "a gate name");
  }
  // A file cut inside a name would otherwise be told that the name is unknown.
  if (lexer_.at(Token::Kind::end))
    lexer_.fail_expecting(fmt::format("operands after {}", in_quotes(name.text)));
  const Gate& gate = resolve_gate(name);
  call.callee = gate.callee;

  if (lexer_.accept("(")) {
    call.angles.reserve(gate.parameters);
    while (!lexer_.at(")")) {
      call.angles.push_back(parse_formula());
      if (!lexer_.accept(",")) break;
    }
    lexer_.expect(")");
  }
  call.operands = parse_qubit_list(gate.qubits);

  if (gate.callee.kind == Callee::Kind::table && call.angles.size() + 1 == gate.parameters) {
    if (const auto angle = gate_table()[gate.callee.index].default_last_angle)
      call.angles.push_back({{.op = Op::real, .real = *angle}});
  }
  // Qiskit writes such calls of its `mcphase`.
  if (call.angles.size() < gate.parameters &&
      call.angles.size() + gate.unused_parameters >= gate.parameters) {
    tree_->warn(
        name.position,
        fmt::format("gate {} is called without a parameter that its body never uses", in_quotes(name.text)),
        "missing parameter");
    count_substituted(gate.parameters, name.position);
    call.angles.resize(gate.parameters, {{.op = Op::real}});
  }
  if (call.angles.size() != gate.parameters) {
    fail(name, fmt::format("gate {} takes {}, not {}", in_quotes(name.text),
                           counted(gate.parameters, "parameter"), call.angles.size()));
  }
  if (call.operands.size() != gate.qubits + controls) {
    fail(name, fmt::format("gate {}{} takes {}, not {}", in_quotes(name.text),
                           controls == 0 ? "" : " with " + counted(controls, "control"),
                           counted(gate.qubits + controls, "qubit"), call.operands.size()));
  }
  if (const std::optional<Position> repeat = defining_.empty() ? std::nullopt : find_repeat(call.operands)) {
    const Lexer operand(tree_->sources, tree_->sources.text(repeat->source).substr(repeat->offset), *repeat,
                        true);
    lexer_.fail(*repeat,
                fmt::format("{} is given twice to gate {}, in the body of {}", in_quotes(operand.peek().text),
                            in_quotes(name.text), in_quotes(defining_)));
  }
  block.push_back({.action = std::move(call), .position = first.position});
}

Modifier QasmParser::parse_modifier(const Token& word) {
  Modifier modifier = {.kind = Modifier::Kind::inverse};
  if (word.text == "pow") {
    lexer_.expect("(");
    modifier = {.kind = Modifier::Kind::power, .exponent = parse_formula(Division::real_for_literals)};
    lexer_.expect(")");
  } else if (word.text != "inv") {
    std::int64_t count = 1;
    if (lexer_.accept("(")) {
      count = parse_constant_integer("the number of controls");
      lexer_.expect(")");
    }
    if (count < 1 || count > kMaxQubits)
      fail(word, fmt::format("'{}' takes 1 to {} controls, not {}", word.text, kMaxQubits, count));
    modifier = {.kind = word.text == "ctrl" ? Modifier::Kind::control : Modifier::Kind::negative_control,
                .count = static_cast<int>(count)};
  }
  lexer_.expect("@");
  return modifier;
}

const QasmParser::Gate& QasmParser::resolve_gate(const Token& name) {
  if (const auto found = gates_.find(name.text); found != gates_.end()) {
    if (found->second.kind == Gate::Kind::being_defined)
      fail(name, fmt::format("gate {} calls itself", in_quotes(name.text)));
    if (found->second.kind == Gate::Kind::opaque) {
      fail(name, fmt::format("gate {} is opaque, so it has no definition to simulate", in_quotes(name.text)),
           ErrorKind::unsupported);
    }
    return found->second;
  }
  const std::optional<int> index =
      find_gate(name.text, version_ == 2 ? Dialect::openqasm2 : Dialect::openqasm3);
  if (!index) {
    std::vector<std::string_view> defined;
    defined.reserve(tree_->definitions.size() + 3);
    for (const GateDefinition& definition : tree_->definitions) defined.push_back(definition.name);
    defined.insert(defined.end(), {"measure", "barrier", "reset"});
    fail(name, unknown_gate_message(name.text, std::move(defined)));
  }
  uses_braket_ = uses_braket_ || is_braket_gate(name.text);
  if ((name.text == "cu3" || name.text == "c3sqrtx") &&
      std::ranges::count(standard_headers_, "hqslib1.inc") > 0) {
    tree_->warn(name.position,
                fmt::format("{} has Qiskit's matrix here, which is not what its body in hqslib1.inc gives",
                            name.text));
  }
  const GateInfo& info = gate_table()[*index];
  return gates_[name.text] = {.callee = {.kind = Callee::Kind::table, .index = *index},
                              .parameters = info.parameters.size(),
                              .qubits = info.qubits()};
}

// Up to and including the semicolon.
std::vector<Operand> QasmParser::parse_qubit_list(std::size_t expected) {
  std::vector<Operand> operands;
  operands.reserve(expected);
  while (!lexer_.at(";")) {
    operands.push_back(parse_qubits());
    if (!lexer_.accept(",")) break;
  }
  lexer_.expect(";");
  return operands;
}

Operand QasmParser::parse_qubits() {
  const Token name =
      lexer_.at(Token::Kind::physical_qubit) ? lexer_.take() : lexer_.expect(Token::Kind::name, "a qubit");
  if (lexer_.at(Token::Kind::end) && !in_pragma_) lexer_.fail_expecting("';'");
  if (!defining_.empty()) {
    const auto found = symbols_.find(name.text);
    if (found == symbols_.end() || found->second.kind != Symbol::Kind::gate_qubit) {
      fail(name,
           fmt::format("{} is not among the qubits of gate {}", in_quotes(name.text), in_quotes(defining_)));
    }
    if (lexer_.at("["))
      fail(name, fmt::format("{} is one qubit of gate {}, and takes no index", in_quotes(name.text),
                             in_quotes(defining_)));
    return {.index = found->second.index, .position = name.position};
  }
  if (name.kind == Token::Kind::name) {
    const Symbol& symbol = find_register(name);
    if (symbol.kind != Symbol::Kind::qubits)
      fail(name, fmt::format("{} is not a register of qubits", in_quotes(name.text)));
    return parse_members(name, symbol);
  }

  const Term number = number_term(lexer_, {.text = name.text.substr(1), .position = name.position});
  if (number.op != Op::integer || number.integer >= kMaxQubits) {
    fail(name, fmt::format("{} takes the circuit past {} qubits", printable(name.text), kMaxQubits),
         ErrorKind::unsupported);
  }
  if (!uses_physical_qubits_ && tree_->qubits > 0) {
    fail(name, fmt::format("physical qubit {} cannot be used in a circuit that declares qubits",
                           printable(name.text)));
  }
  uses_physical_qubits_ = true;
  tree_->qubits = std::max(tree_->qubits, static_cast<int>(number.integer) + 1);
  return {.index = static_cast<int>(number.integer), .position = name.position};
}

Operand QasmParser::parse_bits(const Token& name) {
  if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("';'");
  const Symbol& symbol = find_register(name);
  if (symbol.kind != Symbol::Kind::bits)
    fail(name, fmt::format("{} is not a register of classical bits", in_quotes(name.text)));
  return parse_members(name, symbol);
}

const QasmParser::Symbol& QasmParser::find_register(const Token& name) const {
  if (const auto found = symbols_.find(name.text); found != symbols_.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(tree_->wire_lists.size());
  for (const WireList& list : tree_->wire_lists) {
    if (list.alias == WireList::kNoAlias) names.push_back(list.name);
  }
  fail(name, fmt::format("register {} is not declared; the registers are: {}", in_quotes(name.text),
                         listed(names)));
}

Operand QasmParser::parse_members(const Token& name, const Symbol& symbol) {
  const WireList& list = tree_->wire_lists[symbol.index];
  Operand operand = {.list = symbol.index, .position = name.position};
  if (!lexer_.at("[")) {
    if (!list.is_scalar) operand.selection.kind = Selection::Kind::all;
    return operand;
  }
  if (list.is_scalar)
    fail(name, fmt::format("{} is not a register, and takes no index", in_quotes(name.text)));
  if (const std::optional<int> plain = lexer_.accept_plain_index(list.wires.size())) {
    operand.index = *plain;
    return operand;
  }
  operand.selection = parse_selection();
  const std::optional<Value> index = operand.selection.kind == Selection::Kind::index
                                         ? constant_value(operand.selection.items[0])
                                         : std::nullopt;
  if (version_ == 2 && (!index || index->real < 0)) {
    fail(name, fmt::format("in OpenQASM 2, an index into {} is one integer from 0", in_quotes(name.text)));
  }
  if (index && index->is_whole() && list.alias == WireList::kNoAlias) {
    operand.index = resolve_index(*tree_, list, index->whole(), name.position);
    operand.selection = {};
  }
  return operand;
}

// [index], [start:end], [start:step:end] or [{a, b}]
Selection QasmParser::parse_selection() {
  lexer_.expect("[");
  Selection selection = {.kind = Selection::Kind::index};
  if (lexer_.at("{")) {
    selection = parse_set();
  } else {
    selection.items.push_back(lexer_.at(":") ? Formula() : parse_formula());
    while (selection.items.size() < 3 && lexer_.accept(":")) {
      selection.kind = Selection::Kind::range;
      selection.items.push_back(lexer_.at(":") || lexer_.at("]") ? Formula() : parse_formula());
    }
    if (selection.items.size() == 2) selection.items.insert(selection.items.begin() + 1, Formula());
  }
  lexer_.expect("]");
  return selection;
}

Selection QasmParser::parse_set() {
  lexer_.expect("{");
  Selection selection = {.kind = Selection::Kind::set};
  do {
    selection.items.push_back(parse_formula());
  } while (lexer_.accept(",") && !lexer_.at("}"));
  lexer_.expect("}");
  return selection;
}

}  // namespace ketwarp::detail
