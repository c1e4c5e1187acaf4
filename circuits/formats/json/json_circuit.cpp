#include "circuits/formats/json/json_circuit.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/json/json_document.hpp"
#include "circuits/formats/json/json_fields.hpp"
#include "circuits/formats/json/qclojure.hpp"
#include "circuits/formats/qasm/conditions.hpp"
#include "circuits/formats/qasm/expression_parser.hpp"
#include "circuits/model/builder.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kCircuit = "a circuit";
constexpr std::string_view kOperation = "an operation";

// A list that is left out is empty.
std::vector<JsonValue> list_at(const JsonValue& object, std::string_view key, std::string_view role) {
  const std::optional<JsonValue> list = object.find(key, role);
  return list ? list->items(key) : std::vector<JsonValue>();
}

std::vector<Operand> read_qubits(const JsonValue& operation, std::string_view key) {
  std::vector<Operand> operands;
  for (const JsonValue& item : list_at(operation, key, kOperation)) {
    operands.push_back({.index = item.integer("a qubit"), .position = item.position()});
  }
  return operands;
}

// By its name or else, as in _2, by underscores and its place in the list.
std::optional<int> find_parameter(const CircuitTree& tree, std::string_view name) {
  if (const auto found = tree.parameter_index.find(name); found != tree.parameter_index.end())
    return found->second;
  const char* end = name.data() + name.size();
  const char* digits = name.data() + std::min(name.find_first_not_of('_'), name.size());
  std::size_t place = 0;
  const auto read = std::from_chars(digits, end, place);
  if (!name.starts_with('_') || read.ec != std::errc() || read.ptr != end ||
      place >= tree.parameter_names.size())
    return {};
  return static_cast<int>(place);
}

Formula read_formula(const CircuitTree& tree, const JsonValue& value) {
  if (!value.is(JsonNode::Kind::string))
    return {{.op = Op::real, .real = value.number("a value that is not an expression in a string")}};
  const NameResolver resolve = [&](const Token& name, Formula& formula) {
    const std::optional<int> index = find_parameter(tree, name.text);
    if (index) formula.push_back({.op = Op::parameter, .position = name.position, .integer = *index});
    return index.has_value();
  };
  const std::string_view text = value.string("an expression");
  const Position start = {.source = 0, .offset = value.position().offset + 1};
  // Alone, a parameter may have any name, such as theta[0].
  if (Formula formula; resolve({.text = text, .position = start}, formula)) return formula;

  Lexer lexer(tree.sources, text, start, tree.sources.text(0).substr(start.offset).starts_with(text));
  Formula formula = parse_expression(lexer, Syntax::json, resolve);
  if (!lexer.at(Token::Kind::end)) lexer.fail_expecting("an operator");
  return formula;
}

CallArguments read_arguments(const CircuitTree& tree, const JsonValue& operation, Position position) {
  CallArguments arguments = {.qubits = read_qubits(operation, "qubits"),
                             .controls = read_qubits(operation, "controls"),
                             .negative_controls = read_qubits(operation, "negative_controls"),
                             .position = position};
  for (const JsonValue& angle : list_at(operation, "params", kOperation))
    arguments.angles.push_back(read_formula(tree, angle));
  if (const auto inverse = operation.find("inverse", kOperation))
    arguments.inverse = inverse->boolean("inverse");
  if (const auto power = operation.find("power", kOperation)) arguments.power = read_formula(tree, *power);
  return arguments;
}

void read_measurement(CircuitTree& tree, const JsonValue& operation, Position position) {
  operation.check_keys({"gate", "qubits", "bits"}, "a measurement");
  const std::vector<Operand> qubits = read_qubits(operation, "qubits");
  const std::vector<JsonValue> bits = list_at(operation, "bits", kOperation);
  if (qubits.empty() || qubits.size() != bits.size()) {
    operation.fail(fmt::format("a measurement needs \"qubits\" and as many \"bits\", not {} and {}",
                               counted(qubits.size(), "qubit"), counted(bits.size(), "bit")));
  }
  for (std::size_t k = 0; k < qubits.size(); ++k) {
    if (bits[k].is(JsonNode::Kind::null)) {
      check_qubits(tree, {qubits[k]}, "measure");
      tree.body.push_back({.action = Measure{.operands = {qubits[k]}}, .position = position});
    } else {
      add_measurement(tree, qubits[k], {.index = bits[k].integer("a bit"), .position = bits[k].position()},
                      position);
    }
  }
}

void read_channel(CircuitTree& tree, const JsonValue& operation, Position position) {
  operation.check_keys({"gate", "qubits", "kraus"}, "a channel");
  std::vector<Matrix> kraus;
  for (const JsonValue& matrix : operation.at("kraus", "a channel").items("kraus"))
    kraus.push_back({.order = matrix.items("matrix").size(), .entries = read_matrix(matrix)});
  std::vector<Operand> qubits = read_qubits(operation, "qubits");
  check_qubits(tree, qubits, "channel");
  tree.body.push_back(make_channel(tree, std::move(kraus), std::move(qubits), position));
}

Formula read_condition(CircuitTree& tree, const JsonValue& operation, std::string_view role) {
  const JsonValue condition = operation.at("condition", role);
  const std::string_view text = condition.string("condition");
  const Position start = {.source = 0, .offset = condition.position().offset + 1};
  return parse_condition(tree, text, start, tree.sources.text(0).substr(start.offset).starts_with(text));
}

// NOLINTBEGIN(misc-no-recursion): the document's depth is bounded.
void read_operation(CircuitTree& tree, const JsonValue& operation, bool in_loop);

Block read_block(CircuitTree& tree, const std::vector<JsonValue>& operations, bool in_loop) {
  const std::size_t first = tree.body.size();
  for (const JsonValue& operation : operations) read_operation(tree, operation, in_loop);
  return take_statements(tree, first);
}

// Whether the operation is one of control flow.
bool read_control(CircuitTree& tree, const JsonValue& operation, const JsonValue& gate, bool in_loop) {
  const std::string_view name = gate.string("gate");
  if (name == "if") {
    operation.check_keys({"gate", "condition", "then", "else"}, "an 'if'");
    Formula condition = read_condition(tree, operation, "an 'if'");
    Block body = read_block(tree, operation.at("then", "an 'if'").items("then"), in_loop);
    Block otherwise = read_block(tree, list_at(operation, "else", kOperation), in_loop);
    add_branch(tree, std::move(condition), std::move(body), std::move(otherwise), gate.position());
  } else if (name == "while") {
    operation.check_keys({"gate", "condition", "body"}, "a 'while'");
    Formula condition = read_condition(tree, operation, "a 'while'");
    Block body = read_block(tree, operation.at("body", "a 'while'").items("body"), true);
    add_while(tree, std::move(condition), std::move(body), gate.position());
  } else if (name == "break" || name == "continue" || name == "end") {
    operation.check_keys({"gate"}, in_quotes(name));
    if (name != "end" && !in_loop) gate.fail(fmt::format("'{}' must be inside a 'while'", name));
    const Jump::Kind kind = name == "break"      ? Jump::Kind::leave_loop
                            : name == "continue" ? Jump::Kind::next_turn
                                                 : Jump::Kind::end;
    tree.body.push_back({.action = Jump{.kind = kind}, .position = gate.position()});
  } else {
    return false;
  }
  return true;
}

void read_operation(CircuitTree& tree, const JsonValue& operation, bool in_loop) {
  const JsonValue gate = operation.at("gate", kOperation);
  const std::string_view name = gate.string("gate");
  const Position position = gate.position();
  if (read_control(tree, operation, gate, in_loop)) return;
  if (name == "measure") {
    read_measurement(tree, operation, position);
  } else if (name == "channel") {
    read_channel(tree, operation, position);
  } else if (name == "reset" || name == "barrier") {
    operation.check_keys({"gate", "qubits"}, name);
    const std::vector<Operand> qubits = read_qubits(operation, "qubits");
    check_qubits(tree, qubits, name);
    if (name == "barrier") return;
    if (qubits.empty()) operation.fail("a reset needs \"qubits\"");
    for (const Operand& qubit : qubits) add_reset(tree, qubit, position);
  } else if (name == "unitary") {
    operation.check_keys({"gate", "qubits", "matrix", "controls", "negative_controls", "inverse", "power"},
                         "a unitary");
    add_unitary(tree, read_matrix(operation.at("matrix", "a unitary")),
                read_arguments(tree, operation, position));
  } else if (name == "pauli_rotation") {
    operation.check_keys(
        {"gate", "qubits", "paulis", "params", "controls", "negative_controls", "inverse", "power"},
        "a Pauli rotation");
    add_pauli_rotation(tree, operation.at("paulis", "a Pauli rotation").string("paulis"),
                       read_arguments(tree, operation, position));
  } else if (name == "excitation") {
    operation.check_keys(
        {"gate", "qubits", "ladder", "params", "controls", "negative_controls", "inverse", "power"},
        "an excitation");
    add_excitation(tree, operation.at("ladder", "an excitation").string("ladder"),
                   read_arguments(tree, operation, position));
  } else {
    operation.check_keys({"gate", "qubits", "params", "controls", "negative_controls", "inverse", "power"},
                         "a gate");
    add_gate(tree, name, read_arguments(tree, operation, position));
  }
}
// NOLINTEND(misc-no-recursion)

void read_declarations(CircuitTree& tree, const JsonValue& circuit) {
  const JsonValue qubits = circuit.at("qubits", kCircuit);
  tree.qubits = qubits.integer("qubits");
  check_qubit_count(tree.sources, tree.qubits, qubits.position());
  for (const JsonValue& parameter : list_at(circuit, "parameters", kCircuit)) {
    const std::string_view name = parameter.string("the name of a parameter");
    if (name.empty()) parameter.fail("a parameter needs a name");
    if (tree.parameter_index.contains(name))
      parameter.fail(fmt::format("parameter {} is already declared", in_quotes(name)));
    tree.parameter(name);
  }
  std::set<std::string_view> names;
  for (const JsonValue& bits : list_at(circuit, "registers", kCircuit)) {
    bits.check_keys({"name", "size"}, "a register");
    const std::string_view name = bits.at("name", "a register").string("name");
    if (name.empty()) bits.fail("a register needs a name");
    if (!names.insert(name).second)
      bits.fail(fmt::format("register {} is already declared", in_quotes(name)));
    tree.add_classical_register(name, bits.at("size", "a register").integer("size"), bits.position());
  }
}

}  // namespace

void parse_json_circuit(CircuitTree& tree) {
  const JsonDocument document(tree.sources, 0);
  const JsonValue circuit = document.root();
  if (is_qclojure(circuit)) {
    read_qclojure(tree, circuit);
    return;
  }
  check_format(circuit, kFormat, kCircuit);
  circuit.check_keys({"format", "$schema", "qubits", "parameters", "registers", "operations"}, kCircuit);
  read_declarations(tree, circuit);
  const std::vector<JsonValue> operations = circuit.at("operations", kCircuit).items("operations");
  tree.body.reserve(operations.size());
  for (const JsonValue& operation : operations) read_operation(tree, operation, false);
}

}  // namespace ketwarp::detail
