#pragma once

#include <memory>

namespace ketwarp {

namespace detail {
struct ExpressionAccess;
}

/// A real function of named parameters, which come from Circuit::parameter. A parameter is known by its
/// name alone, so an expression may be used in any circuit. Immutable, and cheap to copy.
class Expression {
 public:
  Expression(double value = 0) : constant_(value) {}  // NOLINT(*-explicit-*): a number is an angle.

  // Found through their arguments (write `sin(theta)`), so they never hide the functions of <cmath>.
  friend Expression operator-(const Expression& x);
  friend Expression operator+(const Expression& x, const Expression& y);
  friend Expression operator-(const Expression& x, const Expression& y);
  friend Expression operator*(const Expression& x, const Expression& y);
  friend Expression operator/(const Expression& x, const Expression& y);
  friend Expression pow(const Expression& x, const Expression& y);
  friend Expression sin(const Expression& x);
  friend Expression cos(const Expression& x);
  friend Expression tan(const Expression& x);
  friend Expression asin(const Expression& x);
  friend Expression acos(const Expression& x);
  friend Expression atan(const Expression& x);
  friend Expression exp(const Expression& x);
  friend Expression log(const Expression& x);
  friend Expression sqrt(const Expression& x);
  friend Expression abs(const Expression& x);

 private:
  friend struct detail::ExpressionAccess;
  struct Impl;
  double constant_;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace ketwarp
