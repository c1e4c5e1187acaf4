// The inside of the public Expression.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/expression.hpp>

#include "circuits/model/angles/formula.hpp"

namespace ketwarp::detail {

struct NamedFormula {
  Formula formula;
  std::vector<std::string> names;  // What its `parameter` terms count through.
};

struct ExpressionAccess {
  [[nodiscard]] static Expression parameter(std::string_view name);
  [[nodiscard]] static Expression combine(Op op, const Expression& x, const Expression& y = {});
  [[nodiscard]] static NamedFormula contents(const Expression& expression);
};

}  // namespace ketwarp::detail
