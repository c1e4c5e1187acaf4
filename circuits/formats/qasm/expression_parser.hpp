// Expressions as OpenQASM writes them. ketwarp JSON borrows the arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "circuits/formats/qasm/lexer.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// In OpenQASM 3 alone, `^` is XOR, two integers divide as integers, and there are classical types.
enum class Syntax : std::uint8_t { openqasm2, openqasm3, json };

// Which divisions of two integers give a real. Published programs mean that by `pow(1 / 2)` and `arccos(3 /
// 5)`, but an integer that was declared or cast always divides as the specification says.
enum class Division : std::uint8_t { by_type, real_for_literals, real };

// What the names in an expression mean.
class ExpressionScope {
 public:
  virtual ~ExpressionScope() = default;

  // Appends what a name stands for, or returns false if it is not declared.
  virtual bool resolve_value(const Token& name, Formula& formula) = 0;
  // The same for `name(`, with the lexer at the parenthesis.
  virtual bool parse_function_call(const Token& /*name*/, Formula& /*formula*/) { return false; }
  // The end of the message about a name that is not declared.
  [[nodiscard]] virtual std::string suggestion_for(const Token& /*name*/) const { return {}; }
  // The width of a cast.
  virtual std::int64_t parse_width(Lexer& lexer);
  // It keeps wide literals and warnings. With none, a wide literal becomes a real.
  [[nodiscard]] virtual CircuitTree* tree() { return nullptr; }

  // Calls of subroutines become statements. Those from the `first` on can be put under a condition.
  [[nodiscard]] virtual std::size_t hoisted() const { return 0; }
  virtual void guard_hoisted(std::size_t /*first*/, const Formula& /*condition*/) {}

  int expression_depth = 0;  // Kept here, since an argument is an expression of its own.
};

[[nodiscard]] Formula parse_expression(Lexer& lexer, Syntax syntax, ExpressionScope& scope,
                                       Division division = Division::by_type);
// A declared `name`, which has been taken, and any subscripts.
[[nodiscard]] Formula parse_reference(Lexer& lexer, const Token& name, ExpressionScope& scope);

using NameResolver = std::function<bool(const Token& name, Formula& formula)>;
[[nodiscard]] Formula parse_expression(Lexer& lexer, Syntax syntax, const NameResolver& resolve);

// The operator of `+=` and the like.
[[nodiscard]] std::optional<Op> operator_of_compound(std::string_view sign);
[[nodiscard]] std::optional<ClassicalType::Kind> kind_of_type(std::string_view name);
[[nodiscard]] int checked_width(const Lexer& lexer, const Token& type, std::int64_t width);

// These are in literals.cpp. An integer too large for 64 bits goes into `tree`, or else becomes a real.
[[nodiscard]] Term number_term(const Lexer& lexer, const Token& number, CircuitTree* tree = nullptr);
[[nodiscard]] Formula bit_string(const Lexer& lexer, const Token& string, CircuitTree& tree);
[[nodiscard]] Term integer_term(CircuitTree& tree, WideInteger integer, Position position);

}  // namespace ketwarp::detail
