#include "circuits/json/json_circuit.hpp"

#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/builder.hpp"
#include "circuits/json/json_document.hpp"
#include "circuits/qasm/expression_parser.hpp"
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

std::vector<Operand> read_wires(const JsonValue& operation, std::string_view key) {
  std::vector<Operand> operands;
  for (const JsonValue& item : list_at(operation, key, kOperation)) {
    operands.push_back(
        {.index = item.integer(key == "bits" ? "a bit" : "a qubit"), .position = item.position()});
  }
  return operands;
}

Formula read_formula(const CircuitTree& tree, const JsonValue& value) {
  if (!value.is(JsonNode::Kind::string))
    return {{.op = Op::real, .real = value.number("a value that is not an expression in a string")}};
  const NameResolver resolve = [&](const Token& name, Formula& formula) {
    const auto found = tree.parameter_index.find(name.text);
    if (found == tree.parameter_index.end()) return false;
    formula.push_back({.op = Op::parameter, .position = name.position, .integer = found->second});
    return true;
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

std::vector<HostComplex> read_matrix(const JsonValue& matrix) {
  const std::vector<JsonValue> rows = matrix.items("matrix");
  std::vector<HostComplex> entries;
  for (const JsonValue& row : rows) {
    const std::vector<JsonValue> items = row.items("a row of a matrix");
    if (items.size() != rows.size()) {
      row.fail(fmt::format("the matrix must be square: it has {}, and this one has length {}",
                           counted(rows.size(), "row"), items.size()));
    }
    for (const JsonValue& item : items) {
      if (item.is(JsonNode::Kind::number)) {
        entries.emplace_back(item.number("an entry"));
        continue;
      }
      const std::vector<JsonValue> parts = item.items("an entry that is not a number");
      if (parts.size() != 2) item.fail("a complex entry is written [real, imaginary]");
      entries.emplace_back(parts[0].number("a real part"), parts[1].number("an imaginary part"));
    }
  }
  return entries;
}

CallArguments read_arguments(const CircuitTree& tree, const JsonValue& operation, Position position) {
  CallArguments arguments = {.qubits = read_wires(operation, "qubits"),
                             .controls = read_wires(operation, "controls"),
                             .negative_controls = read_wires(operation, "negative_controls"),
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
  const std::vector<Operand> qubits = read_wires(operation, "qubits");
  const std::vector<Operand> bits = read_wires(operation, "bits");
  if (qubits.empty() || qubits.size() != bits.size()) {
    operation.fail(fmt::format("a measurement needs \"qubits\" and as many \"bits\", not {} and {}",
                               counted(qubits.size(), "qubit"), counted(bits.size(), "bit")));
  }
  for (std::size_t k = 0; k < qubits.size(); ++k) add_measurement(tree, qubits[k], bits[k], position);
}

void read_operation(CircuitTree& tree, const JsonValue& operation) {
  const JsonValue gate = operation.at("gate", kOperation);
  const std::string_view name = gate.string("gate");
  const Position position = gate.position();
  if (name == "measure") {
    read_measurement(tree, operation, position);
  } else if (name == "reset" || name == "barrier") {
    operation.check_keys({"gate", "qubits"}, name);
    const std::vector<Operand> qubits = read_wires(operation, "qubits");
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
  } else {
    operation.check_keys({"gate", "qubits", "params", "controls", "negative_controls", "inverse", "power"},
                         "a gate");
    add_gate(tree, name, read_arguments(tree, operation, position));
  }
}

void check_format(const JsonValue& circuit) {
  for (const std::string_view key : {"num-qubits", "num_qubits", "format-version", "format_version"}) {
    if (circuit.find(key, kCircuit) && !circuit.find("format", kCircuit)) {
      circuit.fail(fmt::format("QClojure JSON, which the key \"{}\" suggests, is not supported yet", key),
                   ErrorKind::unsupported);
    }
  }
  const JsonValue format = circuit.at("format", kCircuit);
  if (const int version = format.integer("format"); version != kFormat) {
    format.fail(fmt::format("format {} is not supported: this release reads format {}", version, kFormat),
                ErrorKind::unsupported);
  }
}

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
  check_format(circuit);
  circuit.check_keys({"format", "qubits", "parameters", "registers", "operations"}, kCircuit);
  read_declarations(tree, circuit);
  const std::vector<JsonValue> operations = circuit.at("operations", kCircuit).items("operations");
  tree.body.reserve(operations.size());
  for (const JsonValue& operation : operations) read_operation(tree, operation);
}

}  // namespace ketwarp::detail
