#include "circuits/qasm/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

struct BinaryOperator {
  std::string_view text;
  Op op;
  int precedence;
};
constexpr int kSumPrecedence = 5;  // Those below it exist only in OpenQASM 3.
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({{"+", Op::add, 5},
                                                                 {"-", Op::subtract, 5},
                                                                 {"*", Op::multiply, 6},
                                                                 {"/", Op::divide, 6},
                                                                 {"%", Op::remainder, 6},
                                                                 {"|", Op::bit_or, 1},
                                                                 {"^", Op::bit_xor, 2},
                                                                 {"&", Op::bit_and, 3},
                                                                 {"<<", Op::shift_left, 4},
                                                                 {">>", Op::shift_right, 4}});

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
                                                     {"int", Op::to_integer, false},
                                                     {"uint", Op::to_integer, false},
                                                     {"float", Op::to_real, false}});

constexpr auto kUnsupportedWords =
    std::to_array<std::string_view>({"rotl", "rotr", "sizeof", "durationof", "real", "imag", "angle", "bool",
                                     "bit", "complex", "true", "false", "measure"});
constexpr auto kUnsupportedOperators =
    std::to_array<std::string_view>({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"});

// NOLINTBEGIN(misc-no-recursion): depth_ bounds it.
class ExpressionParser {
 public:
  ExpressionParser(Lexer& lexer, Syntax syntax, const NameResolver& resolve, Division division)
      : lexer_(&lexer),
        syntax_(syntax),
        resolve_(&resolve),
        real_division_(division == Division::real || syntax != Syntax::openqasm3) {}

  Formula parse() {
    parse_binary(0);
    return std::move(formula_);
  }

 private:
  [[nodiscard]] bool is_openqasm3() const { return syntax_ == Syntax::openqasm3; }

  void push(Op op, const Token& token) { formula_.push_back({.op = op, .position = token.position}); }

  void refuse_unsupported_operator() const {
    if (!is_openqasm3() || std::ranges::count(kUnsupportedOperators, lexer_->peek().text) == 0) return;
    lexer_->fail(lexer_->peek().position,
                 fmt::format("the operator '{}' is not supported yet", lexer_->peek().text),
                 ErrorKind::unsupported);
  }

  void parse_binary(int least_precedence) {
    parse_unary();
    while (lexer_->at(Token::Kind::symbol) && !lexer_->at(")") && !lexer_->at("]") && !lexer_->at(",")) {
      refuse_unsupported_operator();
      const auto* found = std::ranges::find(kBinaryOperators, lexer_->peek().text, &BinaryOperator::text);
      if (found == kBinaryOperators.end() ||
          found->precedence < std::max(least_precedence, is_openqasm3() ? 0 : kSumPrecedence))
        return;
      const Token sign = lexer_->take();
      parse_binary(found->precedence + 1);
      push(found->op == Op::divide && !real_division_ ? Op::divide_typed : found->op, sign);
    }
  }

  // A power binds tighter than a sign on its left, and groups to the right.
  void parse_unary() {
    const Position start = lexer_->peek().position;
    if (++depth_ > kMaxSyntaxDepth) {
      lexer_->fail(start, fmt::format("this expression is nested more than {} deep", kMaxSyntaxDepth),
                   ErrorKind::unsupported);
    }
    if (lexer_->at("-") || lexer_->at("+") || (is_openqasm3() && lexer_->at("~"))) {
      const Token sign = lexer_->take();
      parse_unary();
      if (sign.text != "+") push(sign.text == "-" ? Op::negate : Op::complement, sign);
    } else {
      parse_primary();
      if (lexer_->at("**") || (!is_openqasm3() && lexer_->at("^"))) {
        const Token sign = lexer_->take();
        parse_unary();
        push(Op::power, sign);
      }
    }
    if (formula_.size() > kMaxFormulaTerms) {
      lexer_->fail(start, fmt::format("this expression has more than {} terms", kMaxFormulaTerms),
                   ErrorKind::unsupported);
    }
    --depth_;
  }

  void parse_primary() {
    if (lexer_->at(Token::Kind::number)) {
      formula_.push_back(number_term(*lexer_, lexer_->take()));
    } else if (lexer_->accept("(")) {
      parse_binary(0);
      lexer_->expect(")");
    } else {
      refuse_unsupported_operator();
      parse_name(lexer_->expect(Token::Kind::name, "an expression"));
    }
  }

  void parse_name(const Token& name) {
    if (!lexer_->at("(") && (*resolve_)(name, formula_)) {
      if (lexer_->at("["))
        lexer_->fail(name.position, fmt::format("an index into {} is not supported", in_quotes(name.text)),
                     ErrorKind::unsupported);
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
               found != kFunctions.end()) {
      parse_function(name, *found);
    } else if (is_openqasm3() && std::ranges::count(kUnsupportedWords, name.text) > 0) {
      lexer_->fail(name.position, fmt::format("'{}' in an expression is not supported yet", name.text),
                   ErrorKind::unsupported);
    } else if (lexer_->at(Token::Kind::end) && syntax_ != Syntax::json) {
      lexer_->fail_expecting("the rest of the statement");
    } else {
      lexer_->fail(name.position,
                   fmt::format("unknown {} {}", lexer_->at("(") ? "function" : "name", in_quotes(name.text)));
    }
  }

  void parse_function(const Token& name, const Function& function) {
    if ((function.op == Op::to_integer || function.op == Op::to_real) && lexer_->accept("[")) {
      const Term width = number_term(*lexer_, lexer_->expect(Token::Kind::number, "a width"));
      if (width.integer < 32) {
        lexer_->fail(name.position,
                     fmt::format("a cast to {} of fewer than 32 bits is not supported yet", name.text),
                     ErrorKind::unsupported);
      }
      lexer_->expect("]");
    }
    const bool was_real = std::exchange(real_division_, real_division_ || function.takes_reals);
    lexer_->expect("(");
    parse_binary(0);
    if (arity(function.op) == 2) {
      lexer_->expect(",");
      parse_binary(0);
    }
    lexer_->expect(")");
    real_division_ = was_real;
    push(function.op, name);
  }

  Lexer* lexer_;
  Syntax syntax_;
  const NameResolver* resolve_;
  bool real_division_;
  Formula formula_;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Formula parse_expression(Lexer& lexer, Syntax syntax, const NameResolver& resolve, Division division) {
  return ExpressionParser(lexer, syntax, resolve, division).parse();
}

Term number_term(const Lexer& lexer, const Token& number) {
  std::string_view digits = number.text;
  std::string without_underscores;
  if (digits.find('_') != std::string_view::npos) {
    without_underscores = digits;
    std::erase(without_underscores, '_');
    digits = without_underscores;
  }
  const char prefix = digits.size() > 1 && digits[0] == '0' ? to_upper(digits[1]) : '0';
  const int base = prefix == 'X' ? 16 : prefix == 'O' ? 8 : prefix == 'B' ? 2 : 10;
  if (base != 10) digits.remove_prefix(2);
  const char* begin = digits.data();
  const char* end = begin + digits.size();

  Term term = {.op = Op::integer, .position = number.position};
  if (const auto read = std::from_chars(begin, end, term.integer, base);
      read.ec == std::errc() && read.ptr == end)
    return term;
  term = {.op = Op::real, .position = number.position};
  if (base == 10 && std::from_chars(begin, end, term.real).ec == std::errc()) return term;
  lexer.fail(number.position, fmt::format("the number {} is {}out of range", printable(number.text),
                                          base == 10 ? "" : "malformed or "));
}

}  // namespace ketwarp::detail
