#include "circuits/formats/qasm/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

struct BinaryOperator {
  std::string_view text;
  Op op;
  int precedence;
};
constexpr int kSumPrecedence = 10;  // Those below it exist only in OpenQASM 3.
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({{"+", Op::add, 10},
                                                                 {"-", Op::subtract, 10},
                                                                 {"*", Op::multiply, 11},
                                                                 {"/", Op::divide, 11},
                                                                 {"%", Op::remainder, 11},
                                                                 {"<<", Op::shift_left, 9},
                                                                 {">>", Op::shift_right, 9},
                                                                 {"<", Op::less, 8},
                                                                 {"<=", Op::less_equal, 8},
                                                                 {">", Op::greater, 8},
                                                                 {">=", Op::greater_equal, 8},
                                                                 {"==", Op::equal, 7},
                                                                 {"!=", Op::not_equal, 7},
                                                                 {"&", Op::bit_and, 6},
                                                                 {"^", Op::bit_xor, 5},
                                                                 {"|", Op::bit_or, 4},
                                                                 {"&&", Op::logical_and, 3},
                                                                 {"||", Op::logical_or, 2},
                                                                 {"++", Op::join, 1}});

struct Function {
  std::string_view name;
  Op op;
  bool takes_reals = true;
};
constexpr auto kFunctions = std::to_array<Function>({{"sin", Op::sin},
                                                     {"cos", Op::cos},
                                                     {"tan", Op::tan},
                                                     {"asin", Op::asin},
                                                     {"arcsin", Op::asin},
                                                     {"acos", Op::acos},
                                                     {"arccos", Op::acos},
                                                     {"atan", Op::atan},
                                                     {"arctan", Op::atan},
                                                     {"exp", Op::exp},
                                                     {"ln", Op::log},
                                                     {"log", Op::log},
                                                     {"sqrt", Op::sqrt},
                                                     {"floor", Op::floor},
                                                     {"ceiling", Op::ceiling},
                                                     {"abs", Op::abs},
                                                     {"pow", Op::power},
                                                     {"mod", Op::remainder, false},
                                                     {"popcount", Op::popcount, false},
                                                     {"rotl", Op::rotate_left, false},
                                                     {"rotr", Op::rotate_right, false}});

constexpr auto kUnsupportedWords =
    std::to_array<std::string_view>({"durationof", "real", "imag", "complex", "measure"});

class ResolverScope final : public ExpressionScope {
 public:
  explicit ResolverScope(const NameResolver& resolve) : resolve_(&resolve) {}
  bool resolve_value(const Token& name, Formula& formula) override { return (*resolve_)(name, formula); }

 private:
  const NameResolver* resolve_;
};

// NOLINTBEGIN(misc-no-recursion): the scope's expression_depth bounds it.
class ExpressionParser {
 public:
  ExpressionParser(Lexer& lexer, Syntax syntax, ExpressionScope& scope, Division division)
      : lexer_(&lexer),
        syntax_(syntax),
        scope_(&scope),
        division_(syntax == Syntax::openqasm3 ? division : Division::real) {}

  Formula parse() {
    parse_binary(0);
    return std::move(formula_);
  }

  Formula parse_reference(const Token& name) {
    parse_name(name);
    return std::move(formula_);
  }

 private:
  [[nodiscard]] bool is_openqasm3() const { return syntax_ == Syntax::openqasm3; }

  void push(Op op, const Token& token) { formula_.push_back({.op = op, .position = token.position}); }

  void push_integer(std::int64_t integer) { formula_.push_back({.op = Op::integer, .integer = integer}); }

  [[nodiscard]] Formula terms_from(std::size_t first) const {
    return {formula_.begin() + static_cast<std::ptrdiff_t>(first), formula_.end()};
  }

  void parse_binary(int least_precedence) {
    const std::size_t first = formula_.size();
    const std::size_t typed_before = typed_operands_;
    parse_unary();
    while (lexer_->at(Token::Kind::symbol) && !lexer_->at(")") && !lexer_->at("]") && !lexer_->at(",")) {
      const auto* found = std::ranges::find(kBinaryOperators, lexer_->peek().text, &BinaryOperator::text);
      if (found == kBinaryOperators.end() ||
          found->precedence < std::max(least_precedence, is_openqasm3() ? 0 : kSumPrecedence))
        return;
      const Token sign = lexer_->take();
      if (found->op == Op::logical_and || found->op == Op::logical_or) {
        parse_right_of_logical(*found, sign, first);
      } else {
        parse_binary(found->precedence + 1);
      }
      if (found->op == Op::equal || found->op == Op::not_equal) match_signed_pattern();
      const bool is_real = division_ == Division::real ||
                           (division_ == Division::real_for_literals && typed_operands_ == typed_before);
      push(found->op == Op::divide && !is_real ? Op::divide_typed : found->op, sign);
    }
  }

  // The left operand starts at term `first`.
  void parse_right_of_logical(const BinaryOperator& logical, const Token& sign, std::size_t first) {
    const bool is_or = logical.op == Op::logical_or;
    const std::size_t end = formula_.size();
    const std::size_t calls = scope_->hoisted();
    formula_.push_back({.op = Op::short_circuit, .position = sign.position, .integer = is_or ? 1 : 0});
    parse_binary(logical.precedence + 1);
    if (scope_->hoisted() == calls) return;
    Formula left = terms_from(first);
    left.resize(end - first);
    if (is_or) left.push_back({.op = Op::logical_not, .position = sign.position});
    scope_->guard_hoisted(calls, left);
  }

  // The specification's own examples write `int[2](c) == 3`, which could never hold, for the bits 11.
  void match_signed_pattern() {
    Term& literal = formula_.back();
    const Term& cast = formula_[formula_.size() - 2];
    if (literal.op != Op::integer || cast.op != Op::to_signed || cast.integer > 62 || literal.integer < 0)
      return;
    const auto half = static_cast<std::int64_t>(std::uint64_t{1} << static_cast<unsigned>(cast.integer - 1));
    if (literal.integer / half != 1 || scope_->tree() == nullptr) return;
    scope_->tree()->warn(cast.position,
                         fmt::format("an int[{}] is never {}, so its bits are compared; uint[{}] says that",
                                     cast.integer, literal.integer, cast.integer),
                         "signed pattern");
    literal.integer -= 2 * half;
  }

  // A power binds tighter than a sign on its left, and groups to the right.
  void parse_unary() {
    const Position start = lexer_->peek().position;
    if (++scope_->expression_depth > kMaxSyntaxDepth) {
      lexer_->fail(start, fmt::format("this expression is nested more than {} deep", kMaxSyntaxDepth),
                   ErrorKind::unsupported);
    }
    if (lexer_->at("-") || lexer_->at("+") || (is_openqasm3() && (lexer_->at("~") || lexer_->at("!")))) {
      const Token sign = lexer_->take();
      parse_unary();
      if (sign.text != "+")
        push(sign.text == "-" ? Op::negate : sign.text == "~" ? Op::complement : Op::logical_not, sign);
    } else {
      parse_primary();
      if (lexer_->at("**") || (!is_openqasm3() && lexer_->at("^"))) {
        const Token sign = lexer_->take();
        parse_unary();
        push(Op::power, sign);
      }
    }
    check_length(start);
    --scope_->expression_depth;
  }

  void check_length(Position start) const {
    if (formula_.size() <= kMaxFormulaTerms) return;
    lexer_->fail(start, fmt::format("this expression has more than {} terms", kMaxFormulaTerms),
                 ErrorKind::unsupported);
  }

  void parse_primary() {
    const std::size_t first = formula_.size();
    if (lexer_->at(Token::Kind::number)) {
      formula_.push_back(number_term(*lexer_, lexer_->take(), scope_->tree()));
    } else if (lexer_->accept("(")) {
      parse_binary(0);
      lexer_->expect(")");
      parse_subscripts(first);
    } else if (is_openqasm3() && lexer_->at(Token::Kind::string) && scope_->tree() != nullptr) {
      const Formula bits = bit_string(*lexer_, lexer_->take(), *scope_->tree());
      formula_.insert(formula_.end(), bits.begin(), bits.end());
    } else {
      parse_name(lexer_->expect(Token::Kind::name, "an expression"));
    }
  }

  // Of the operand that starts at term `first`.
  void parse_subscripts(std::size_t first) {
    if (!is_openqasm3() || !lexer_->at("[")) return;
    const Division outer = std::exchange(division_, Division::by_type);
    while (lexer_->at("[")) {
      const Token bracket = lexer_->take();
      do {
        if (lexer_->accept("{")) {
          parse_index_set(terms_from(first), bracket);
        } else {
          parse_index_or_slice(bracket);
        }
      } while (lexer_->accept(","));
      lexer_->expect("]");
    }
    division_ = outer;
  }

  void parse_index_set(const Formula& whole, const Token& bracket) {
    parse_binary(0);
    push(Op::index, bracket);
    while (lexer_->accept(",") && !lexer_->at("}")) {
      formula_.insert(formula_.end(), whole.begin(), whole.end());
      parse_binary(0);
      push(Op::index, bracket);
      push(Op::join, bracket);
    }
    lexer_->expect("}");
  }

  void parse_index_or_slice(const Token& bracket) {
    const std::size_t start = formula_.size();
    const auto parse_item = [&](std::int64_t otherwise) {
      const bool is_given = !lexer_->at(":") && !lexer_->at("]") && !lexer_->at(",");
      if (is_given) parse_binary(0);
      if (!is_given) push_integer(otherwise);
      return is_given;
    };
    const bool has_start = parse_item(0);
    if (!lexer_->accept(":")) {
      if (!has_start) lexer_->fail_expecting("an index");
      check_plain_index(start);
      push(Op::index, bracket);
      return;
    }
    const auto second = static_cast<std::ptrdiff_t>(formula_.size());
    const bool has_second = parse_item(-1);
    if (lexer_->accept(":")) {
      if (!has_second) formula_.back().integer = 1;
      const bool descends = formula_.back().op == Op::negate;
      if (descends && !has_start) formula_[start].integer = -1;
      parse_item(descends ? 0 : -1);
    } else {
      formula_.insert(formula_.begin() + second, {.op = Op::integer, .integer = 1});
    }
    push(Op::slice, bracket);
  }

  // Now, since few shots may reach it.
  void check_plain_index(std::size_t start) const {
    const Term& whole = formula_[start - 1];
    if (whole.op != Op::bits || formula_.size() != start + 1 || formula_.back().op != Op::integer) return;
    const WireList& list = scope_->tree()->wire_lists[whole.integer];
    if (list.alias == WireList::kNoAlias)
      static_cast<void>(resolve_index(*scope_->tree(), list, formula_.back().integer, whole.position));
  }

  void parse_name(const Token& name) {
    const std::size_t first = formula_.size();
    if (lexer_->at("(") ? scope_->parse_function_call(name, formula_)
                        : scope_->resolve_value(name, formula_)) {
      ++typed_operands_;
      parse_subscripts(first);
      return;
    }
    const auto constant = [&](double value) {
      formula_.push_back({.op = Op::real, .position = name.position, .real = value});
    };
    const bool has_more_constants = syntax_ != Syntax::openqasm2;
    if (name.text == "pi" || name.text == "π") {
      constant(std::numbers::pi);
    } else if (has_more_constants && (name.text == "tau" || name.text == "τ")) {
      constant(2 * std::numbers::pi);
    } else if (has_more_constants && (name.text == "euler" || name.text == "ℇ")) {
      constant(std::numbers::e);
    } else if (const auto* found = std::ranges::find(kFunctions, name.text, &Function::name);
               found != kFunctions.end() && (is_openqasm3() || !is_classical(found->op))) {
      parse_function(name, *found);
    } else if (const auto kind = kind_of_type(name.text);
               kind && (is_openqasm3() || *kind <= ClassicalType::Kind::unsigned_integer ||
                        *kind == ClassicalType::Kind::real)) {
      parse_cast(name, *kind);
      parse_subscripts(first);
    } else if (is_openqasm3() && (name.text == "true" || name.text == "false")) {
      push_integer(name.text == "true" ? 1 : 0);
      push(Op::to_bool, name);
    } else if (is_openqasm3() && std::ranges::count(kUnsupportedWords, name.text) > 0) {
      lexer_->fail(name.position, fmt::format("'{}' in an expression is not supported", name.text),
                   ErrorKind::unsupported);
    } else if (lexer_->at(Token::Kind::end) && !lexer_->is_embedded()) {
      lexer_->fail_expecting("the rest of the statement");
    } else {
      lexer_->fail(name.position, fmt::format("unknown {} {}{}", lexer_->at("(") ? "function" : "name",
                                              in_quotes(name.text), scope_->suggestion_for(name)));
    }
  }

  void parse_cast(const Token& name, ClassicalType::Kind kind) {
    ++typed_operands_;
    ClassicalType type = {.kind = kind};
    if (is_openqasm3() && lexer_->accept("[")) {
      type.width = checked_width(*lexer_, name, scope_->parse_width(*lexer_));
      lexer_->expect("]");
    }
    lexer_->expect("(");
    parse_binary(0);
    lexer_->expect(")");
    const bool is_plain = type == ClassicalType{} || (!is_openqasm3() && kind != ClassicalType::Kind::real);
    formula_.push_back(is_plain ? Term{.op = Op::to_integer, .position = name.position}
                                : type.cast(name.position));
  }

  void parse_function(const Token& name, const Function& function) {
    const Division outer = division_;
    if (function.takes_reals) division_ = std::max(division_, Division::real_for_literals);
    lexer_->expect("(");
    parse_binary(0);
    if (arity(function.op) == 2) {
      lexer_->expect(",");
      parse_binary(0);
    }
    lexer_->expect(")");
    division_ = outer;
    push(function.op, name);
  }

  Lexer* lexer_;
  Syntax syntax_;
  ExpressionScope* scope_;
  Division division_;
  std::size_t typed_operands_ = 0;  // How many declared names and casts have been read.
  Formula formula_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::int64_t ExpressionScope::parse_width(Lexer& lexer) {
  return number_term(lexer, lexer.expect(Token::Kind::number, "a width")).integer;
}

Formula parse_expression(Lexer& lexer, Syntax syntax, ExpressionScope& scope, Division division) {
  return ExpressionParser(lexer, syntax, scope, division).parse();
}

Formula parse_expression(Lexer& lexer, Syntax syntax, const NameResolver& resolve) {
  ResolverScope scope(resolve);
  return parse_expression(lexer, syntax, scope);
}

Formula parse_reference(Lexer& lexer, const Token& name, ExpressionScope& scope) {
  if (lexer.at("(")) lexer.fail_expecting("';'");
  return ExpressionParser(lexer, Syntax::openqasm3, scope, Division::by_type).parse_reference(name);
}

std::optional<Op> operator_of_compound(std::string_view sign) {
  if (!sign.ends_with('=')) return {};
  sign.remove_suffix(1);
  if (sign == "**") return Op::power;
  const auto* found = std::ranges::find(kBinaryOperators, sign, &BinaryOperator::text);
  if (found == kBinaryOperators.end() || is_classical(found->op)) return {};
  return found->op == Op::divide ? Op::divide_typed : found->op;
}

std::optional<ClassicalType::Kind> kind_of_type(std::string_view name) {
  using enum ClassicalType::Kind;
  for (const ClassicalType::Kind kind : {signed_integer, unsigned_integer, bits, boolean, angle, real}) {
    if (spelling(ClassicalType{.kind = kind}.cast().op) == name) return kind;
  }
  return {};
}

int checked_width(const Lexer& lexer, const Token& type, std::int64_t width) {
  if (width < 1)
    lexer.fail(type.position, fmt::format("the width of {} must be at least 1, not {}", type.text, width));
  if (width > kMaxBits) {
    lexer.fail(type.position, fmt::format("a width of {} is past the limit of {} bits", width, kMaxBits),
               ErrorKind::unsupported);
  }
  return static_cast<int>(width);
}

}  // namespace ketwarp::detail
