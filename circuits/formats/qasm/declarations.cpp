// Declarations of registers, parameters and aliases.
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {

// From after the keyword of `qubit[2] q`, `qreg q[2]` or `qubit q`.
std::pair<Token, std::optional<std::int64_t>> QasmParser::parse_sized_name(const Token& keyword) {
  std::optional<std::int64_t> size;
  const auto parse_size = [&] {
    if (size || !lexer_.accept("[")) return;
    size = parse_constant_integer("the size of a register");
    lexer_.expect("]");
  };
  if (!keyword.text.ends_with("reg")) parse_size();
  const Token name = lexer_.expect(Token::Kind::name, "a register name");
  parse_size();
  if (version_ == 2 && !size) lexer_.fail_expecting("'['");
  return {name, size};
}

void QasmParser::parse_register(const Token& keyword, Block& block) {
  const bool holds_bits = keyword.text == "creg" || keyword.text == "bit";
  // Only the bits that are declared outside all blocks are results.
  if (!scopes_.empty()) {
    parse_variable(keyword, block);
    return;
  }
  const auto [name, size] = parse_sized_name(keyword);
  const Symbol symbol = {.kind = holds_bits ? Symbol::Kind::bits : Symbol::Kind::qubits,
                         .index = add_wire_list(name, size.value_or(1), holds_bits)};
  tree_->wire_lists.back().is_scalar = !size;
  declare(name, symbol);

  if (holds_bits && lexer_.accept("=")) {
    if (lexer_.accept("measure")) {
      const Operand bits = {
          .list = symbol.index, .selection = {.kind = Selection::Kind::all}, .position = name.position};
      block.push_back({.action = Measure{.operands = {parse_qubits(), bits}}, .position = keyword.position});
    } else {
      Assignment assignment = {
          .target = {{.op = Op::bits, .position = name.position, .integer = symbol.index}},
          .value = parse_classical_formula()};
      check_fits(assignment.value,
                 {.kind = ClassicalType::Kind::bits, .width = static_cast<int>(size.value_or(1))}, name);
      block.push_back({.action = std::move(assignment), .position = name.position});
    }
  }
  lexer_.expect(";");
}

int QasmParser::add_wire_list(const Token& name, std::int64_t size, bool holds_bits) {
  int first = tree_->qubits;
  if (holds_bits) {
    first = tree_->add_classical_register(name.text, size, name.position);
  } else if (size < 1) {
    fail(name, fmt::format("register {} needs at least 1 qubit, not {}", in_quotes(name.text), size));
  } else if (size > kMaxQubits - first) {
    fail(name,
         fmt::format("register {}, of {}, takes the circuit past {} qubits", in_quotes(name.text),
                     counted(size, "qubit"), kMaxQubits),
         ErrorKind::unsupported);
  } else if (uses_physical_qubits_) {
    fail(name, fmt::format("register {} cannot be declared in a circuit that uses physical qubits",
                           in_quotes(name.text)));
  } else {
    tree_->qubits += static_cast<int>(size);
  }
  WireList list = {.name = std::string(name.text), .wires = std::vector<int>(size), .holds_bits = holds_bits};
  std::iota(list.wires.begin(), list.wires.end(), first);
  tree_->wire_lists.push_back(std::move(list));
  return static_cast<int>(tree_->wire_lists.size()) - 1;
}

void QasmParser::parse_input(const Token& /*keyword*/, Block& block) {
  const Token word = lexer_.expect(Token::Kind::name, "a type");
  Lexer ahead = lexer_;
  if (word.text == "duration" || word.text == "stretch" ||
      (word.text == "array" && ahead.accept("[") && ahead.at("duration"))) {
    parse_input_duration(word);
  } else if (word.text == "array") {
    parse_input_array(word, block);
  } else {
    const ClassicalType type = parse_type(word);
    const Token name = lexer_.expect(Token::Kind::name, "a parameter name");
    declare(name, {.formula = input_value(std::string(name.text), type, name.position)});
  }
  lexer_.expect(";");
}

// Each element is a parameter, such as t[0] or w[1][2].
void QasmParser::parse_input_array(const Token& word, Block& block) {
  auto [name, array] = parse_typed_name(word);
  // As a single input is, so that it is not rounded and keeps its derivative.
  if (array.has_reals()) array.type = {.kind = ClassicalType::Kind::real};
  const int index = add_variable(name, array, &block);
  declare(name, {.kind = Symbol::Kind::variable, .index = index});
  for (int element = 0; element < array.elements(); ++element) {
    std::string parameter(name.text);
    for (const int place : indices_of(array, element)) parameter += fmt::format("[{}]", place);
    block.push_back({.action = Assignment{.target = element_of(*tree_, index, element, name.position),
                                          .value = input_value(parameter, array.type, name.position)},
                     .position = name.position});
  }
}

void QasmParser::parse_input_duration(const Token& word) {
  if (word.text == "array") {
    lexer_.expect("[");
    skip_until("]");
  }
  const Token name = lexer_.expect(Token::Kind::name, "a name");
  declare(name, {.kind = Symbol::Kind::duration});
  tree_->duration_inputs.emplace_back(name.text);
}

Formula QasmParser::input_value(const std::string& name, ClassicalType type, Position position) {
  Formula value = {{.op = Op::parameter, .position = position, .integer = tree_->parameter(name)}};
  // Every parameter is given as a real.
  if (type.kind == ClassicalType::Kind::bits) value.push_back({.op = Op::to_integer, .position = position});
  if (type.kind < ClassicalType::Kind::angle) value.push_back(conversion_to(type, position));
  return value;
}

void QasmParser::parse_output(const Token& /*keyword*/, Block& block) {
  const Token word = lexer_.expect(Token::Kind::name, "a type");
  declares_outputs_ = true;
  if (word.text == "bit") {
    parse_register(word, block);
    return;
  }
  parse_variable(word, block);
  globals_.back().is_output = true;
}

void QasmParser::parse_duration(const Token& /*keyword*/, Block& /*block*/) {
  declare(lexer_.expect(Token::Kind::name, "a name"), {.kind = Symbol::Kind::duration});
  if (lexer_.accept("=")) {
    skip_until(";");
  } else {
    lexer_.expect(";");
  }
}

void QasmParser::parse_let(const Token& keyword, Block& block) {
  const Token name = lexer_.expect(Token::Kind::name, "a name");
  lexer_.expect("=");
  // Qiskit lists the members of a register that overlaps another.
  const bool is_list = lexer_.accept("{");
  const auto found = symbols_.find(lexer_.peek().text);
  const Symbol::Kind kind = found != symbols_.end() ? found->second.kind : Symbol::Kind::qubits;
  if (kind == Symbol::Kind::variable)
    fail(lexer_.peek(), "'let' is supported for qubits and the circuit's registers, not variables",
         ErrorKind::unsupported);
  const bool holds_bits = kind == Symbol::Kind::bits;
  Alias alias;
  do {
    alias.parts.push_back(holds_bits ? parse_bits(lexer_.expect(Token::Kind::name, "a classical register"))
                                     : parse_qubits());
  } while (lexer_.accept(is_list ? "," : "++"));
  if (is_list) lexer_.expect("}");
  lexer_.expect(";");
  alias.list = add_alias(name, holds_bits, !is_list && alias.parts.size() == 1 && alias.parts[0].is_single());
  block.push_back({.action = std::move(alias), .position = keyword.position});
}

int QasmParser::add_alias(const Token& name, bool holds_bits, bool is_scalar) {
  const auto list = static_cast<int>(tree_->wire_lists.size());
  tree_->wire_lists.push_back({.name = std::string(name.text),
                               .wires = {},
                               .holds_bits = holds_bits,
                               .is_scalar = is_scalar,
                               .alias = tree_->aliases++});
  declare(name, {.kind = holds_bits ? Symbol::Kind::bits : Symbol::Kind::qubits, .index = list});
  return list;
}

}  // namespace ketwarp::detail
