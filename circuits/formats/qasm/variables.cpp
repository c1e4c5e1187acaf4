// Classical types, and the declarations of and assignments to variables.
#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

// NOLINTBEGIN(misc-no-recursion): the expression parser and the rank of an array bound it.
namespace ketwarp::detail {
namespace {

using Kind = ClassicalType::Kind;

constexpr std::size_t kMaxRank = 7;

// pytket computes with its registers as integers, so that a shift loses no bit before the result is stored.
Formula with_registers_as_integers(const Formula& formula) {
  if (std::ranges::count(formula, Op::shift_left, &Term::op) == 0) return formula;
  Formula result;
  for (std::size_t k = 0; k < formula.size(); ++k) {
    result.push_back(formula[k]);
    const bool is_indexed = k + 2 < formula.size() && formula[k + 2].op == Op::index;
    if (formula[k].op == Op::bits && !is_indexed) result.push_back({.op = Op::to_integer});
  }
  return result;
}

}  // namespace

ClassicalType QasmParser::parse_type(const Token& name) {
  const std::optional<Kind> kind = kind_of_type(name.text);
  if (!kind) {
    if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("the rest of the declaration");
    if (find_keyword(name.text) == nullptr)
      fail(name, fmt::format("expected a type such as float but found {}", in_quotes(name.text)));
    fail(name, fmt::format("the type {} is not supported here", in_quotes(name.text)),
         ErrorKind::unsupported);
  }
  ClassicalType type = {.kind = *kind};
  if (*kind != Kind::boolean && lexer_.accept("[")) {
    type.width = checked_width(lexer_, name, parse_constant_integer("a width"));
    lexer_.expect("]");
  }
  return type;
}

// `int` and `uint` alone are taken at any size.
Term QasmParser::conversion_to(ClassicalType type, Position position) {
  if (type.kind <= Kind::unsigned_integer && type.width == 0)
    return {.op = Op::to_integer, .position = position};
  return type.kind == Kind::real ? Term{.op = Op::to_real, .position = position} : type.cast(position);
}

// From after the first word of `int[8] a`, `creg a[8]` or `array[int[8], 2, 3] a`.
std::pair<Token, Variable> QasmParser::parse_typed_name(const Token& word) {
  Variable variable;
  if (word.text == "bit" || word.text == "creg") {
    const auto [name, size] = parse_sized_name(word);
    variable.type = {.kind = Kind::bits, .width = size ? checked_width(lexer_, word, *size) : 0};
    return {name, variable};
  }
  if (word.text == "array") {
    lexer_.expect("[");
    variable.type = parse_type(lexer_.expect(Token::Kind::name, "a type"));
    while (variable.dimensions.empty() || !lexer_.accept("]")) {
      lexer_.expect(",");
      const Token start = lexer_.peek();
      if (lexer_.at("#"))
        fail(start, "an array of unknown size, '#dim', is not supported", ErrorKind::unsupported);
      const std::int64_t size = parse_constant_integer("the size of an array");
      if (size < 1 || variable.dimensions.size() == kMaxRank)
        fail(start, fmt::format("an array has up to {} dimensions, each of size 1 or more", kMaxRank));
      variable.dimensions.push_back(static_cast<int>(std::min<std::int64_t>(size, kMaxVariableWords + 1)));
    }
  } else {
    variable.type = parse_type(word);
  }
  return {lexer_.expect(Token::Kind::name, "a name"), variable};
}

int QasmParser::add_variable(const Token& name, Variable variable, Block* declared_in) {
  if (variable.name.empty()) variable.name = name.text;
  const int index = tree_->add_variable(std::move(variable), name.position);
  if (declared_in != nullptr)
    declared_in->push_back({.action = Declaration{.variable = index}, .position = name.position});
  return index;
}

void QasmParser::parse_const(const Token& /*keyword*/, Block& block) {
  const Token word = lexer_.expect(Token::Kind::name, "a type");
  if (word.text == "duration") {
    parse_duration(word, block);
  } else {
    parse_constant(word);
  }
}

void QasmParser::parse_constant(const Token& word) {
  const ClassicalType type = parse_type(word);
  const Token name = lexer_.expect(Token::Kind::name, "a name");
  lexer_.expect("=");
  const bool was_needed = std::exchange(needs_constants_, true);
  Formula formula = parse_formula();
  needs_constants_ = was_needed;
  check_fits(formula, type, name);
  declare(name, {.formula = convert(std::move(formula), type, name)});
  lexer_.expect(";");
}

void QasmParser::parse_variable(const Token& keyword, Block& block) {
  // Nothing is assigned in a gate's body.
  if (!defining_.empty()) {
    parse_constant(keyword);
    return;
  }
  auto [name, variable] = parse_typed_name(keyword);
  const ClassicalType type = variable.type;
  const std::vector<int> dimensions = variable.dimensions;
  const int index = add_variable(name, std::move(variable), &block);
  if (scopes_.empty()) {
    globals_.push_back(
        {.index = index, .position = name.position, .registers_before = tree_->classical_registers.size()});
  }
  if (lexer_.accept("=")) {
    if (dimensions.empty() || !lexer_.at("{")) {
      parse_value_for(reference_to(index, name), name, block);
      const auto* assignment = std::get_if<Assignment>(&block.back().action);
      if (assignment != nullptr && dimensions.empty()) {
        check_fits(assignment->value, type, name);
        remember_initial_value(index, assignment->value, name);
      }
    } else {
      parse_array_values(reference_to(index, name), dimensions, name, block);
    }
  }
  declare(name, {.kind = Symbol::Kind::variable, .index = index});
  lexer_.expect(";");
}

void QasmParser::parse_array_values(const Formula& target, std::span<const int> dimensions, const Token& name,
                                    Block& block) {
  if (dimensions.empty() || !lexer_.at("{")) {
    parse_value_for(target, name, block);
    return;
  }
  const Token opening = lexer_.take();
  std::int64_t count = 0;
  for (; !lexer_.accept("}"); ++count) {
    Formula element = target;
    element.push_back({.op = Op::integer, .integer = count});
    element.push_back({.op = Op::index, .position = opening.position});
    parse_array_values(element, dimensions.subspan(1), name, block);
    if (!lexer_.at("}")) lexer_.expect(",");
  }
  if (count != dimensions[0]) {
    fail(opening, fmt::format("array {} needs {} here, not {}", in_quotes(name.text),
                              counted(dimensions[0], "value"), count));
  }
}

// An initial value that is written out must be one that the type holds.
void QasmParser::check_fits(const Formula& formula, ClassicalType type, const Token& name) {
  const std::optional<Datum> value = type.kind <= Kind::bits ? constant_datum(formula) : std::nullopt;
  if (!value) return;
  if (value->is(Kind::bits) && type.kind == Kind::bits && value->type.stored_bits() != type.stored_bits()) {
    fail(name, fmt::format("{} has {}, but its value has {}", in_quotes(name.text),
                           counted(type.stored_bits(), "bit"), value->type.stored_bits()));
  }
  if (value->has_width() || !value->is_integer()) return;
  const WideInteger integer = value->widened();
  if (evaluator_.arithmetic().cast(*value, type, name.position).widened() == integer) return;
  fail(name, fmt::format("{} does not fit the type of {}",
                         value->wide != nullptr ? "the value" : integer.to_decimal(), in_quotes(name.text)));
}

// The formula cast to the type, and worked out if it is constant.
Formula QasmParser::convert(Formula formula, ClassicalType type, const Token& name) {
  const Term conversion = conversion_to(type, name.position);
  formula.push_back(conversion);
  const std::optional<Datum> value = constant_datum(formula);
  // A truncating division stays in place, to warn if it ever reaches an angle.
  if (!value || value->number.truncation.is_known()) return formula;
  if (!value->is_integer()) return {{.op = Op::real, .real = value->number.real}};
  Formula folded = {integer_term(*tree_, value->widened(), name.position)};
  if (type.kind == Kind::angle) folded.push_back({.op = Op::to_bits, .integer = type.stored_bits()});
  if (conversion.op != Op::to_integer) folded.push_back(conversion);
  return folded;
}

// So that a variable which is never assigned can serve as a constant.
void QasmParser::remember_initial_value(int variable, const Formula& value, const Token& name) {
  constexpr std::size_t kMostTerms = 200;
  Formula known;
  for (const Term& term : value) {
    if (term.op == Op::bits || known.size() > kMostTerms) return;
    if (term.op != Op::variable) {
      known.push_back(term);
      continue;
    }
    // In a block, a loop may come back here after the other variable has changed.
    const auto found = initial_values_.find(static_cast<int>(term.integer));
    if (found == initial_values_.end() || !scopes_.empty()) return;
    known.insert(known.end(), found->second.formula.begin(), found->second.formula.end());
  }
  initial_values_[variable] = {.formula = convert(std::move(known), tree_->variables[variable].type, name)};
}

void QasmParser::parse_value_for(Formula target, const Token& start, Block& block) {
  if (lexer_.accept("measure")) {
    block.push_back({.action = Measure{.operands = {parse_qubits()}, .variable = std::move(target)},
                     .position = start.position});
    return;
  }
  Assignment assignment = {.target = std::move(target), .value = parse_classical_formula()};
  if (version_ == 2) assignment.value = with_registers_as_integers(assignment.value);
  block.push_back({.action = std::move(assignment), .position = start.position});
}

// A variable or some bits, with any subscripts, that is about to be set.
Formula QasmParser::parse_target(const Token& name) {
  const Symbol& symbol = find_register(name);
  if (symbol.kind != Symbol::Kind::variable && symbol.kind != Symbol::Kind::bits)
    fail(name, fmt::format("{} cannot be set: it is not a variable", in_quotes(name.text)));
  if (const auto found = initial_values_.find(symbol.index);
      symbol.kind == Symbol::Kind::variable && found != initial_values_.end()) {
    if (found->second.used_at.is_known()) {
      fail(name, fmt::format("{} cannot be set: it is used as a constant at {}", in_quotes(name.text),
                             tree_->sources.locate(found->second.used_at)));
    }
    initial_values_.erase(found);
  }
  Formula target = parse_reference(lexer_, name, *this);
  if (std::ranges::count(target, Op::join, &Term::op) > 0)
    fail(name, "an assignment to a set of indices is not supported", ErrorKind::unsupported);
  return target;
}

void QasmParser::parse_assignment(const Token& name, Block& block) {
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end())
    fail(name, fmt::format("{} is not declared{}", in_quotes(name.text), suggestion_for(name)));
  const Symbol::Kind kind = found->second.kind;
  if (kind == Symbol::Kind::qubits || kind == Symbol::Kind::gate_qubit)
    fail(name, fmt::format("a gate's name must come before {}", in_quotes(name.text)));
  if (!defining_.empty())
    fail(name,
         fmt::format("{} cannot be set in the body of gate {}", in_quotes(name.text), in_quotes(defining_)));
  if (kind == Symbol::Kind::duration) {
    skip_until(";");
    return;
  }
  if (kind == Symbol::Kind::bits && assigns_measurement()) {
    Operand bits = parse_bits(name);
    lexer_.expect("=");
    lexer_.expect("measure");
    block.push_back(
        {.action = Measure{.operands = {parse_qubits(), std::move(bits)}}, .position = name.position});
  } else if (Formula target = parse_target(name); lexer_.accept("=")) {
    parse_value_for(std::move(target), name, block);
  } else {
    const Token sign = lexer_.peek();
    const std::optional<Op> op = operator_of_compound(sign.text);
    if (!op) lexer_.fail_expecting("'='");
    lexer_.take();
    Assignment assignment = {.target = target, .value = std::move(target)};
    const Formula operand = parse_classical_formula();
    assignment.value.insert(assignment.value.end(), operand.begin(), operand.end());
    assignment.value.push_back({.op = *op, .position = sign.position});
    block.push_back({.action = std::move(assignment), .position = name.position});
  }
  lexer_.expect(";");
}

// Whether any subscript is followed by `= measure`.
bool QasmParser::assigns_measurement() const {
  Lexer ahead = lexer_;
  while (!ahead.at("=") && !ahead.at(";") && !ahead.at(Token::Kind::end)) ahead.take();
  return ahead.accept("=") && ahead.at("measure");
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
