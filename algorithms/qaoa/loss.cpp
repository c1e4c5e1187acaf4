#include "algorithms/qaoa/loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <ketwarp/error.hpp>

#include "algorithms/qaoa/problem.hpp"
#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {
namespace {

// Beyond these, an angle or a sum of coefficients may overflow.
constexpr double kSmallestScale = 1e-290;
constexpr double kLargestScale = 1e290;

}  // namespace

QaoaLoss::QaoaLoss(const QaoaProblem& problem)
    : scaled_{.qubits = qubits_of(problem), .ones = problem.ones},
      sign_(problem.goal == Goal::maximize ? -1 : 1) {
  double largest = 0;
  for (const PauliTerm& term : problem.cost.terms()) {
    if (term.string.is_identity()) constant_ += term.coefficient;
    if (!term.string.is_identity()) largest = std::max(largest, std::abs(term.coefficient));
  }
  if (largest > kLargestScale || (largest > 0 && largest < kSmallestScale)) {
    throw Error(ErrorKind::invalid_input,
                "the cost's largest weight must be between 1e-290 and 1e290; scale them");
  }
  if (largest > 0) scale_ = std::exp2(std::round(std::log2(2 * largest)));
  for (const PauliTerm& term : problem.cost.terms()) {
    const double coefficient = sign_ * term.coefficient / scale_;
    if (term.string.is_identity() || coefficient == 0) continue;
    scaled_.cost.add(term.string, coefficient);
    bound_ += std::abs(coefficient);
  }
}

double QaoaLoss::rounding() const {
  return std::numeric_limits<double>::epsilon() * static_cast<double>(terms().size() + 2) * bound_;
}

double QaoaLoss::loss_of(std::uint64_t bits) const {
  double loss = 0;
  for (const PauliTerm& term : terms())
    loss += has_odd_parity(bits & term.string.z_mask()) ? -term.coefficient : term.coefficient;
  return loss;
}

double QaoaLoss::cost_of(std::uint64_t bits) const {
  const double cost = to_cost(loss_of(bits));
  // The empty cut is exactly 0, although its terms need not cancel exactly.
  return std::abs(cost) <= scale_ * rounding() ? 0 : cost;
}

std::vector<double> QaoaLoss::to_angles(std::span<const double> angles) const {
  std::vector<double> result(angles.size());
  for (std::size_t i = 0; i < angles.size(); ++i)
    result[i] = i % 2 == 0 ? to_gamma(angles[i]) : to_beta(angles[i]);
  return result;
}

std::vector<double> QaoaLoss::to_gradient(std::span<const double> gradient) const {
  std::vector<double> result(gradient.size());
  for (std::size_t i = 0; i < gradient.size(); ++i)
    result[i] = scale_ * gradient[i] * (i % 2 == 0 ? sign_ * scale_ : 1);
  return result;
}

}  // namespace ketwarp::detail
