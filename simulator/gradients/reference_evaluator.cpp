#include "simulator/gradients/reference_evaluator.hpp"

#include "simulator/reference/reference.hpp"

namespace ketwarp::detail {

void ReferenceEvaluator::evaluate(const Evaluation& evaluation) {
  for (std::size_t row = 0; row < evaluation.rows; ++row) {
    const std::span<const double> point = evaluation.point(row);
    const std::span<double> values = evaluation.values.subspan(row * observables_.size());
    if (evaluation.wanted == Evaluation::Derivatives::jacobians) {
      for (std::size_t k = 0; k < observables_.size(); ++k) {
        values[k] =
            reference::value_and_gradient(circuit_, observables_[k], point, evaluation.gradient(row, k));
      }
      continue;
    }
    if (evaluation.wanted == Evaluation::Derivatives::products) {
      PauliSum sum;
      for (std::size_t k = 0; k < observables_.size(); ++k)
        sum.add(observables_[k], evaluation.weight(row, 0, k));
      reference::value_and_gradient(circuit_, sum, point, evaluation.gradient(row, 0));
    }
    const Eigen::VectorXcd state = reference::simulate(circuit_, point);
    for (std::size_t k = 0; k < observables_.size(); ++k)
      values[k] = reference::expectation(state, observables_[k]);
  }
}

}  // namespace ketwarp::detail
