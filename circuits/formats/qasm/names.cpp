// The scopes of names, and their use in expressions.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

// NOLINTBEGIN(misc-no-recursion): the expression parser bounds it.
namespace ketwarp::detail {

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
