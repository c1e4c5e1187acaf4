// Registers, parameters and constants, their scopes, and their use in expressions.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// An `angle` lies in [0, 2 pi), and one of n bits is a multiple of 2 pi / 2^n.
double as_angle(double radians, std::optional<std::int64_t> width) {
  constexpr double kTurn = 2 * std::numbers::pi;
  if (!width || *width > 52) return radians - (kTurn * std::floor(radians / kTurn));
  const double steps = std::ldexp(1.0, static_cast<int>(*width));
  const double turns = std::nearbyint(std::fmod(radians / kTurn, 1) * steps) / steps;
  return kTurn * (turns - std::floor(turns));
}

bool fits(std::int64_t value, bool is_signed, std::int64_t width) {
  if (!is_signed && value < 0) return false;
  const std::int64_t bits = is_signed ? width - 1 : width;
  return bits >= 63 ||
         static_cast<std::uint64_t>(value < 0 ? -(value + 1) : value) >> static_cast<unsigned>(bits) == 0;
}

}  // namespace

void QasmParser::parse_register(const Token& keyword, Block& block) {
  const bool holds_bits = keyword.text == "creg" || keyword.text == "bit";
  if (!scopes_.empty())
    fail(keyword, "classical bits declared inside a block are not supported yet", ErrorKind::unsupported);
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
  const Symbol symbol = {.kind = holds_bits ? Symbol::Kind::bits : Symbol::Kind::qubits,
                         .index = add_wire_list(name, size.value_or(1), holds_bits)};
  tree_->wire_lists.back().is_scalar = !size;
  declare(name, symbol);

  if (holds_bits && lexer_.accept("=")) {
    const std::string_view start = lexer_.peek().text;
    if (lexer_.accept("measure")) {
      const Operand bits = {
          .list = symbol.index, .selection = {.kind = Selection::Kind::all}, .position = name.position};
      block.push_back({.action = Measure{.operands = {parse_qubits(), bits}}, .position = keyword.position});
    } else if (start.find_first_not_of("0_\"") == std::string_view::npos) {
      lexer_.take();
    } else {
      fail(name,
           fmt::format("an initial value other than 0, here of {}, is not supported yet",
                       in_quotes(name.text)),
           ErrorKind::unsupported);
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
  const ScalarType type = parse_type(lexer_.expect(Token::Kind::name, "a type"));
  if (type.is_integer()) {
    fail(type.name, fmt::format("an input of type {} is not supported: use float or angle", type.name.text),
         ErrorKind::unsupported);
  }
  const Token name = lexer_.expect(Token::Kind::name, "a parameter name");
  declare(name,
          {.formula = {
               {.op = Op::parameter, .position = name.position, .integer = tree_->parameter(name.text)}}});
  lexer_.expect(";");
}

void QasmParser::parse_output(const Token& keyword, Block& block) {
  if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("a type");
  if (!lexer_.at("bit"))
    fail(keyword, "an 'output' that is not of type bit is not supported yet", ErrorKind::unsupported);
  parse_register(lexer_.take(), block);
}

void QasmParser::parse_const(const Token& /*keyword*/, Block& block) {
  const Token type = lexer_.expect(Token::Kind::name, "a type");
  if (type.text == "duration") {
    parse_duration(type, block);
  } else {
    parse_variable(type, block);
  }
}

void QasmParser::parse_variable(const Token& keyword, Block& /*block*/) {
  const ScalarType type = parse_type(keyword);
  const Token name = lexer_.expect(Token::Kind::name, "a name");
  if (lexer_.accept("=")) {
    declare(name, {.formula = convert(type, parse_formula(), name)});
  } else {
    declare(name, {.kind = Symbol::Kind::unusable});
  }
  lexer_.expect(";");
}

void QasmParser::parse_duration(const Token& /*keyword*/, Block& /*block*/) {
  declare(lexer_.expect(Token::Kind::name, "a name"), {.kind = Symbol::Kind::unusable});
  if (lexer_.accept("=")) {
    skip_until(";");
  } else {
    lexer_.expect(";");
  }
}

QasmParser::ScalarType QasmParser::parse_type(const Token& name) {
  ScalarType type = {.name = name, .width = {}};
  if (!type.is_integer() && name.text != "float" && name.text != "angle") {
    if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("the rest of the declaration");
    if (find_keyword(name.text) == nullptr)
      fail(name, fmt::format("expected a type such as float but found {}", in_quotes(name.text)));
    fail(name, fmt::format("the type {} is not supported here yet", in_quotes(name.text)),
         ErrorKind::unsupported);
  }
  if (lexer_.accept("[")) {
    type.width = parse_constant_integer("a width");
    if (*type.width < 1)
      fail(name, fmt::format("the width of {} must be at least 1, not {}", name.text, *type.width));
    lexer_.expect("]");
  }
  return type;
}

Formula QasmParser::convert(const ScalarType& type, Formula formula, const Token& name) {
  formula.push_back({.op = type.conversion(), .position = name.position});
  const std::optional<Value> value = constant_value(formula);
  if (type.name.text == "angle") {
    if (!value)
      fail(name,
           fmt::format("angle {} is not constant, which is not supported yet; use float",
                       in_quotes(name.text)),
           ErrorKind::unsupported);
    if (value->truncation.is_known()) tree_->warn(value->truncation, kTruncationWarning);
    return {{.op = Op::real, .real = as_angle(value->real, type.width)}};
  }
  if (!value) return formula;
  if (type.is_integer() && !fits(value->integer, type.name.text == "int", type.width.value_or(64))) {
    fail(name, fmt::format("{} does not fit the type of {}", value->integer, in_quotes(name.text)));
  }
  // A truncating division stays in place, to warn if it ever reaches an angle.
  if (value->truncation.is_known()) return formula;
  return {{.op = value->is_integer ? Op::integer : Op::real, .integer = value->integer, .real = value->real}};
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
  return parse_expression(
      lexer_, version_ == 2 ? Syntax::openqasm2 : Syntax::openqasm3,
      [this](const Token& name, Formula& formula) { return resolve_value(name, formula); }, division);
}

bool QasmParser::resolve_value(const Token& name, Formula& formula) {
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end()) return false;
  const Symbol& symbol = found->second;
  if (symbol.kind == Symbol::Kind::bits) {
    fail(name, fmt::format("reading the classical bits {} is not supported yet", in_quotes(name.text)),
         ErrorKind::unsupported);
  }
  if (symbol.kind == Symbol::Kind::unusable)
    fail(name, fmt::format("{} was not given a number", in_quotes(name.text)));
  if (symbol.kind != Symbol::Kind::value)
    fail(name, fmt::format("{} names qubits, not a number", in_quotes(name.text)));
  if (symbol.formula.size() > 2) substituted_terms_ += symbol.formula.size();
  if (substituted_terms_ > kMaxSubstitutedTerms) {
    fail(name, fmt::format("the variables in use stand for more than {} terms", kMaxSubstitutedTerms),
         ErrorKind::unsupported);
  }
  formula.insert(formula.end(), symbol.formula.begin(), symbol.formula.end());
  return true;
}

std::optional<Value> QasmParser::constant_value(const Formula& formula) {
  const auto varies = [](const Term& term) { return term.op == Op::local || term.op == Op::parameter; };
  if (std::ranges::any_of(formula, varies)) return {};
  return constants_.evaluate(formula, {});
}

std::int64_t QasmParser::parse_constant_integer(std::string_view role) {
  const Token start = lexer_.peek();
  const std::optional<Value> value = constant_value(parse_formula());
  if (!value) fail(start, fmt::format("{} must be constant", role));
  if (!value->is_whole()) fail(start, fmt::format("{} must be a 64-bit integer, not {}", role, value->real));
  return value->whole();
}

}  // namespace ketwarp::detail
