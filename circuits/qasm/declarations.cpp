// Registers, parameters and aliases; the scopes of names, and their use in expressions.
#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

// NOLINTBEGIN(misc-no-recursion): the expression parser bounds it.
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

void QasmParser::parse_input(const Token& /*keyword*/, Block& /*block*/) {
  const ClassicalType type = parse_type(lexer_.expect(Token::Kind::name, "a type"));
  const Token name = lexer_.expect(Token::Kind::name, "a parameter name");
  Formula value = {{.op = Op::parameter, .position = name.position, .integer = tree_->parameter(name.text)}};
  // Every parameter is given as a real.
  if (type.kind == ClassicalType::Kind::bits)
    value.push_back({.op = Op::to_integer, .position = name.position});
  if (type.kind < ClassicalType::Kind::angle) value.push_back(conversion_to(type, name.position));
  declare(name, {.formula = std::move(value)});
  lexer_.expect(";");
}

void QasmParser::parse_output(const Token& keyword, Block& block) {
  const Token word = lexer_.expect(Token::Kind::name, "a type");
  if (word.text == "bit") {
    parse_register(word, block);
    return;
  }
  tree_->warn(keyword.position, "this output is not reported: only bits are");
  parse_variable(word, block);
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

void QasmParser::declare(const Token& name, Symbol symbol) {
  symbol.scope = scopes_.size();
  const auto found = symbols_.find(name.text);
  if (found != symbols_.end() && found->second.scope == symbol.scope)
    fail(name, fmt::format("{} is already declared", in_quotes(name.text)));
  if (!scopes_.empty()) {
    scopes_.back().emplace_back(name.text,
                                found == symbols_.end() ? std::optional<Symbol>() : std::move(found->second));
  }
  symbols_[name.text] = std::move(symbol);
}

void QasmParser::open_scope() {
  if (std::cmp_greater_equal(scopes_.size(), kMaxSyntaxDepth)) {
    fail(lexer_.peek(), fmt::format("scopes are nested more than {} deep", kMaxSyntaxDepth),
         ErrorKind::unsupported);
  }
  scopes_.emplace_back();
}

void QasmParser::close_scope() {
  for (auto& [name, hidden] : scopes_.back()) {
    if (hidden) {
      symbols_[name] = std::move(*hidden);
    } else {
      symbols_.erase(name);
    }
  }
  scopes_.pop_back();
}

Formula QasmParser::parse_formula(Division division) {
  return parse_expression(lexer_, version_ == 2 ? Syntax::openqasm2 : Syntax::openqasm3, *this, division);
}

// A condition or an assigned value. pytket writes them in OpenQASM 2 with the operators of version 3.
Formula QasmParser::parse_classical_formula() { return parse_expression(lexer_, Syntax::openqasm3, *this); }

std::string QasmParser::suggestion_for(const Token& name) const {
  std::vector<std::string_view> names;
  names.reserve(symbols_.size());
  for (const auto& [declared, symbol] : symbols_) names.push_back(declared);
  // Of equally near names the first wins, which must not depend on hashes.
  std::ranges::sort(names);
  return suggestion(name.text, names);
}

bool QasmParser::resolve_value(const Token& name, Formula& formula) {
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end()) return false;
  const Symbol& symbol = found->second;
  if (symbol.kind == Symbol::Kind::subroutine) return parse_function_call(name, formula);
  const Formula* meaning = &symbol.formula;
  if (symbol.kind == Symbol::Kind::variable || symbol.kind == Symbol::Kind::bits) {
    const bool is_variable = symbol.kind == Symbol::Kind::variable;
    if (!needs_constants_ && defining_.empty()) {
      formula.push_back(
          {.op = is_variable ? Op::variable : Op::bits, .position = name.position, .integer = symbol.index});
      return true;
    }
    const auto initial = is_variable ? initial_values_.find(symbol.index) : initial_values_.end();
    if (initial == initial_values_.end())
      fail(name, fmt::format("{} is not constant, as it must be here", in_quotes(name.text)));
    initial->second.used_at = name.position;
    meaning = &initial->second.formula;
  } else if (symbol.kind != Symbol::Kind::value) {
    fail(name, fmt::format("{} names {}, not a number", in_quotes(name.text),
                           symbol.kind == Symbol::Kind::duration ? "a duration" : "qubits"));
  }
  if (meaning->size() > 3) count_substituted(meaning->size(), name.position);
  const Term& first = meaning->front();
  if (first.op == Op::local && std::cmp_less(first.integer, parameter_is_used_.size()))
    parameter_is_used_[first.integer] = true;
  formula.insert(formula.end(), meaning->begin(), meaning->end());
  if (!formula.back().position.is_known()) formula.back().position = name.position;
  return true;
}

void QasmParser::count_substituted(std::size_t terms, Position position) {
  substituted_terms_ += terms;
  if (substituted_terms_ <= kMaxSubstitutedTerms) return;
  lexer_.fail(position,
              fmt::format("the constants in use stand for more than {} terms", kMaxSubstitutedTerms),
              ErrorKind::unsupported);
}

bool QasmParser::parse_function_call(const Token& name, Formula& formula) {
  if (version_ == 3 && name.text == "sizeof") {
    formula.push_back({.op = Op::integer, .position = name.position, .integer = parse_sizeof()});
    return true;
  }
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end() || found->second.kind != Symbol::Kind::subroutine) return false;
  formula.push_back(
      reference_to(parse_subroutine_call(name, found->second.index, true).value_or(0), name)[0]);
  return true;
}

std::int64_t QasmParser::parse_sizeof() {
  lexer_.expect("(");
  const Token name = lexer_.expect(Token::Kind::name, "an array");
  const Symbol& symbol = find_register(name);
  const std::vector<int> dimensions =
      symbol.kind == Symbol::Kind::variable ? tree_->variables[symbol.index].dimensions : std::vector<int>();
  std::int64_t rank = 0;
  for (; lexer_.accept("["); lexer_.expect("]")) {
    do {
      parse_formula();
      ++rank;
    } while (lexer_.accept(","));
  }
  const std::int64_t dimension = lexer_.accept(",") ? parse_constant_integer("a dimension") : 0;
  lexer_.expect(")");
  if (dimension < 0 || dimension >= std::ssize(dimensions) - rank)
    fail(name, fmt::format("{} is not an array with such a dimension", in_quotes(name.text)));
  return dimensions[rank + dimension];
}

std::optional<Datum> QasmParser::constant_datum(const Formula& formula) {
  if (!is_fixed(formula) || std::ranges::count(formula, Op::parameter, &Term::op) > 0) return {};
  budget_.blame(lexer_.peek().position);
  return evaluator_.evaluate(formula, {});
}

std::optional<Value> QasmParser::constant_value(const Formula& formula) {
  const std::optional<Datum> value = constant_datum(formula);
  if (!value) return {};
  return evaluator_.arithmetic().to_value(*value, lexer_.peek().position);
}

std::int64_t QasmParser::parse_constant_integer(std::string_view role) {
  const Token start = lexer_.peek();
  const bool was_needed = std::exchange(needs_constants_, true);
  const std::optional<Value> value = constant_value(parse_formula());
  needs_constants_ = was_needed;
  if (!value) fail(start, fmt::format("{} must be constant", role));
  if (!value->is_whole()) fail(start, fmt::format("{} must be a 64-bit integer, not {}", role, value->real));
  return value->whole();
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
