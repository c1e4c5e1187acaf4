#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ketwarp/qaoa.hpp>

namespace ketwarp::detail {

// A problem as the searches see it: always minimised, with no constant, and with its largest coefficient near
// 1/2, as in an unweighted cut. So steps and tolerances suit weights of any size.
class QaoaLoss {
 public:
  // Checks the problem.
  explicit QaoaLoss(const QaoaProblem& problem);

  [[nodiscard]] const QaoaProblem& problem() const { return scaled_; }
  [[nodiscard]] int qubits() const { return scaled_.qubits; }
  [[nodiscard]] const std::vector<PauliTerm>& terms() const { return scaled_.cost.terms(); }
  // No string's loss is larger in magnitude.
  [[nodiscard]] double bound() const { return bound_; }
  // Two strings whose losses are closer than this differ only by the rounding of sums.
  [[nodiscard]] double rounding() const;

  [[nodiscard]] double to_cost(double loss) const { return constant_ + (sign_ * scale_ * loss); }
  // These two are for at most 64 qubits.
  [[nodiscard]] double cost_of(std::uint64_t bits) const;
  [[nodiscard]] double loss_of(std::uint64_t bits) const;
  // Angles that give the original problem the same probabilities. Where the loss has the other sign, beta
  // changes its sign in place of gamma, which only conjugates the state.
  [[nodiscard]] double to_gamma(double gamma) const { return gamma / scale_; }
  [[nodiscard]] double to_beta(double beta) const { return (sign_ * beta) + 0.0; }
  [[nodiscard]] std::vector<double> to_angles(std::span<const double> angles) const;
  // For derivatives by those angles.
  [[nodiscard]] std::vector<double> to_gradient(std::span<const double> gradient) const;

 private:
  QaoaProblem scaled_;
  double constant_ = 0;
  double scale_ = 1;  // a power of 2
  double sign_ = 1;
  double bound_ = 0;
};

}  // namespace ketwarp::detail
