#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

#include "simulator/gradients/estimator.hpp"
#include "simulator/gradients/evaluator.hpp"
#include "simulator/running/runner.hpp"

namespace ketwarp::detail {

// Exact values and adjoint gradients on the tiled path. Each member of the batch has psi, and for a gradient
// H psi directly after it. The way back treats the two as one state with a further qubit.
class ResidentObjective final : public Evaluator, public Estimator {
 public:
  ResidentObjective(const Site& site, const LoweredCircuit& circuit, std::span<const PauliSum> observables,
                    const ObjectiveUse& use, std::size_t rows = 1);
  ResidentObjective(const ResidentObjective&) = delete;
  ResidentObjective& operator=(const ResidentObjective&) = delete;

  void evaluate(const Evaluation& evaluation) override;
  void estimate(std::span<const double> angles, std::span<Estimate> results, std::uint64_t seed,
                std::uint64_t first_row) override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return runner_.warnings(); }

  [[nodiscard]] const Runner& runner() const { return runner_; }

 private:
  // With a gradient, it is that of observable `only`.
  void run(u32 members, bool with_gradient, std::size_t only = 0);
  void queue(u32 members, bool with_gradient, std::size_t only);
  void run_weighted(const Evaluation& evaluation, std::size_t first, u32 members);
  void record();

  ObjectiveUse use_;
  Runner runner_;
  Array vectors_;
  std::vector<std::unique_ptr<LoadedPauliSum>> observables_;
  std::vector<double> weights_;
  std::function<void()> replay_value_;  // of a full batch; empty unless recorded
  std::function<void()> replay_gradient_;
};

}  // namespace ketwarp::detail
