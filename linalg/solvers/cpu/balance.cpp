#include "linalg/solvers/cpu/balance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ketwarp::detail {

using Eigen::Index;

std::vector<Index> isolating_order(const Eigen::MatrixXcd& a) {
  Eigen::ArrayXX<bool> couples = a.array() != std::complex<double>(0);
  couples.matrix().diagonal().setConstant(false);
  Eigen::ArrayX<Index> in_row = couples.rowwise().count();
  Eigen::ArrayX<Index> in_column = couples.colwise().count();
  std::vector<Index> order(a.rows());
  std::iota(order.begin(), order.end(), 0);
  // The counts are of the block that is left, from `first` to `last`.
  for (auto first = order.begin(), last = order.end();;) {
    const auto found =
        std::find_if(first, last, [&](Index i) { return in_row(i) == 0 || in_column(i) == 0; });
    if (found == last) return order;
    const Index isolated = *found;
    std::iter_swap(found, in_column(isolated) == 0 ? first++ : --last);
    in_row -= couples.col(isolated).cast<Index>();
    in_column -= couples.row(isolated).transpose().cast<Index>();
  }
}

// The lengths include the diagonal, which keeps a nearly triangular matrix from being scaled so far that its
// vectors suffer (James, Langou and Lowery, 2014).
Eigen::VectorXd balance(Eigen::MatrixXcd& a) {
  constexpr double kWorthwhile = 0.9;
  constexpr int kWidestExponent = 250;  // Squares of the vectors' entries must stay finite.
  Eigen::VectorXd factors = Eigen::VectorXd::Ones(a.rows());
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Index i = 0; i < a.rows(); ++i) {
      const double column = a.col(i).norm();
      const double row = a.row(i).norm();
      if (column == 0 || row == 0) continue;
      const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      if ((column * factor) + (row / factor) >= kWorthwhile * (column + row) ||
          std::abs(std::ilogb(factors(i) * factor)) > kWidestExponent)
        continue;
      a.col(i) *= factor;
      a.row(i) *= 1 / factor;
      factors(i) *= factor;
      has_changed = true;
    }
  }
  return factors;
}

}  // namespace ketwarp::detail
