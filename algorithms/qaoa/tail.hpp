// The best outcomes of a state: the optimal strings, and CVaR.
#pragma once

#include <memory>
#include <span>

#include <ketwarp/array.hpp>
#include <ketwarp/state.hpp>

#include "algorithms/qaoa/loss.hpp"
#include "kernels/diagonal_cost.hpp"
#include "simulator/spaces/full/planned_runner.hpp"

namespace ketwarp::detail {

struct OptimalStrings {
  u64 first = 0;
  double probability = 0;  // of all together
};

[[nodiscard]] OptimalStrings find_optimal_strings(State& state, const QaoaLoss& loss);

// The mean loss of the best share `alpha` of a circuit's outcomes. With t the loss at which that share is
// reached, it is t + <min(C - t, 0)> / alpha. That is stationary in t, so the gradient is that of an ordinary
// observable, and the adjoint method serves.
class CvarObjective {
 public:
  // `options` names the CPU or the GPU. An empty gradient is not computed; any other needs `with_gradient`.
  CvarObjective(const Circuit& circuit, const QaoaLoss& loss, double alpha, const Options& options,
                bool with_gradient);

  double operator()(std::span<const double> parameters, std::span<double> gradient);
  [[nodiscard]] std::vector<std::string> warnings() const { return runner_->warnings(); }

 private:
  [[nodiscard]] double find_threshold(const Amplitudes& state);

  double alpha_;
  double bound_;
  std::unique_ptr<PlannedRunner> runner_;
  Array vectors_;
  std::unique_ptr<DiagonalCost> cost_;
};

}  // namespace ketwarp::detail
