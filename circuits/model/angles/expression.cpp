#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "circuits/model/angles/expression_access.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp {

using detail::ExpressionAccess;
using detail::NamedFormula;
using detail::Op;

struct Expression::Impl : NamedFormula {};

Expression ExpressionAccess::parameter(std::string_view name) {
  Expression result;
  result.impl_ = std::make_shared<const Expression::Impl>(
      Expression::Impl{{.formula = {{.op = Op::parameter}}, .names = {std::string(name)}}});
  return result;
}

NamedFormula ExpressionAccess::contents(const Expression& expression) {
  if (expression.impl_) return *expression.impl_;
  return {.formula = {{.op = Op::real, .real = expression.constant_}}, .names = {}};
}

Expression ExpressionAccess::combine(Op op, const Expression& x, const Expression& y) {
  NamedFormula sum = contents(x);
  if (arity(op) == 2) {
    const NamedFormula other = contents(y);
    for (Term term : other.formula) {
      if (term.op == Op::parameter) {
        const std::string& name = other.names[term.integer];
        term.integer = std::ranges::find(sum.names, name) - sum.names.begin();
        if (term.integer == std::ssize(sum.names)) sum.names.push_back(name);
      }
      sum.formula.push_back(term);
    }
  }
  sum.formula.push_back({.op = op});
  if (sum.formula.size() > kMaxFormulaTerms) {
    throw Error(ErrorKind::unsupported,
                fmt::format("an expression has more than {} terms", kMaxFormulaTerms));
  }
  Expression result;
  result.impl_ = std::make_shared<const Expression::Impl>(Expression::Impl{std::move(sum)});
  return result;
}

Expression operator-(const Expression& x) { return ExpressionAccess::combine(Op::negate, x); }
Expression operator+(const Expression& x, const Expression& y) {
  return ExpressionAccess::combine(Op::add, x, y);
}
Expression operator-(const Expression& x, const Expression& y) {
  return ExpressionAccess::combine(Op::subtract, x, y);
}
Expression operator*(const Expression& x, const Expression& y) {
  return ExpressionAccess::combine(Op::multiply, x, y);
}
Expression operator/(const Expression& x, const Expression& y) {
  return ExpressionAccess::combine(Op::divide, x, y);
}
Expression pow(const Expression& x, const Expression& y) {
  return ExpressionAccess::combine(Op::power, x, y);
}
Expression sin(const Expression& x) { return ExpressionAccess::combine(Op::sin, x); }
Expression cos(const Expression& x) { return ExpressionAccess::combine(Op::cos, x); }
Expression tan(const Expression& x) { return ExpressionAccess::combine(Op::tan, x); }
Expression asin(const Expression& x) { return ExpressionAccess::combine(Op::asin, x); }
Expression acos(const Expression& x) { return ExpressionAccess::combine(Op::acos, x); }
Expression atan(const Expression& x) { return ExpressionAccess::combine(Op::atan, x); }
Expression exp(const Expression& x) { return ExpressionAccess::combine(Op::exp, x); }
Expression log(const Expression& x) { return ExpressionAccess::combine(Op::log, x); }
Expression sqrt(const Expression& x) { return ExpressionAccess::combine(Op::sqrt, x); }
Expression abs(const Expression& x) { return ExpressionAccess::combine(Op::abs, x); }

}  // namespace ketwarp
