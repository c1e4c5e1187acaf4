// Expressions as they are written.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "circuits/model/angles/op.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {

struct Term {
  Op op = Op::integer;
  Position position = {};
  std::int64_t integer = 0;  // The value, or which parameter, local, variable and so on.
  double real = 0;
};

// Postfix order, so that nothing recurses over a long formula.
using Formula = std::vector<Term>;

struct Curvatures {
  double by_xx = 0;
  double by_xy = 0;
  double by_yy = 0;
};
// The second derivatives of `result`, which is compute(op, x, y).
[[nodiscard]] Curvatures curvatures(Op op, double x, double y, double result);

[[nodiscard]] std::string_view spelling(Op op);

}  // namespace ketwarp::detail
