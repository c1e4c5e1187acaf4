#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>

#include "simulator/spaces/evaluator.hpp"
#include "simulator/spaces/full/output_observables.hpp"
#include "simulator/spaces/full/planned_runner.hpp"

namespace ketwarp::detail {

// Exact values and adjoint gradients. Each member of the batch has psi, and for a gradient
// H psi directly after it. The way back treats the two as one state with a further qubit.
class AdjointEvaluator final : public Evaluator {
 public:
  AdjointEvaluator(const Placement& placement, const LoweredCircuit& circuit,
                   std::span<const PauliSum> observables, const LoadRequest& request);
  AdjointEvaluator(const AdjointEvaluator&) = delete;
  AdjointEvaluator& operator=(const AdjointEvaluator&) = delete;

  void evaluate(const Evaluation& evaluation) override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return runner_->warnings(); }

  [[nodiscard]] const PlannedRunner& runner() const { return *runner_; }

 private:
  // With a gradient, it is that of observable `only`.
  void run(u32 members, bool with_gradient, std::size_t only = 0);
  void queue(u32 members, bool with_gradient, std::size_t only);
  void run_weighted(const Evaluation& evaluation, std::size_t first, u32 members, bool has_states);
  void record();

  LoadRequest request_;
  std::unique_ptr<PlannedRunner> runner_;
  Array vectors_;
  OutputObservables observables_;
  std::vector<double> held_points_;     // whose final states the last call left, if any
  std::function<void()> replay_value_;  // of a full batch; empty unless recorded
  std::function<void()> replay_gradient_;
};

}  // namespace ketwarp::detail
