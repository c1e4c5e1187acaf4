#include "simulator/batches/trajectory_evaluator.hpp"

#include <utility>

#include "simulator/placement/watch.hpp"
#include "simulator/shots/shot_demand.hpp"

namespace ketwarp::detail {

Demand demand_of_trajectories(const ReducedCircuit& circuit, u64 shots, const Options& options) {
  return demand_of_shots(
      options, {.steps = steps_of(circuit.lowered)},
      {.qubits = circuit.lowered.qubits, .shots = shots, .observables = circuit.observables});
}

TrajectoryEvaluator::TrajectoryEvaluator(const PreparedCircuit& circuit, u64 shots, bool backward,
                                         std::shared_ptr<Communicator> sharers)
    : options_(circuit.space->options()),
      sharers_(std::move(sharers)),
      angles_(circuit.lowered.angles),
      steps_(steps_of(circuit.lowered)),
      shots_(shots),
      small_matrices_(runs_unplanned(options_, circuit.lowered.qubits)),
      make_([options = options_, demand = demand_of_trajectories(circuit, shots, options_),
             observables = circuit.observables, backward] {
        std::optional<TrajectoryAdjoint> adjoint;
        if (backward) adjoint.emplace(options, demand, observables);
        // NOLINTNEXTLINE(modernize-make-unique): Trajectories cannot be moved.
        return std::unique_ptr<Engines>(new Engines{std::move(adjoint), {options, demand, observables, 0}});
      }),
      engines_(make_()) {}

void TrajectoryEvaluator::evaluate(const Evaluation& evaluation) {
  for (std::size_t row = 0; row < evaluation.rows; ++row) {
    if (row != 0) report(static_cast<double>(row) / static_cast<double>(evaluation.rows));
    estimate_row(evaluation, row);
  }
}

// The sharers go through the same rows: if one is told to stop, all stop.
void TrajectoryEvaluator::report(double done) const {
  const auto own = [&] { report_progress(options_, done); };
  sharers_ ? together(*sharers_, own) : own();
}

std::shared_ptr<const Stretch> TrajectoryEvaluator::stretch_at(std::span<const double> point) {
  std::vector<double> angles(angles_.size());
  angles_.evaluate(point, angles);
  auto stretch = std::make_shared<Stretch>(Stretch{.steps = steps_});
  for (ShotStep& step : stretch->steps) {
    if (step.kind != ShotStep::Kind::gate) continue;
    step.gate = with_angles(std::move(step.gate), angles);
    if (small_matrices_) step.gate = as_small_matrix(std::move(step.gate));
  }
  return stretch;
}

void TrajectoryEvaluator::estimate_row(const Evaluation& evaluation, std::size_t row) {
  const std::shared_ptr<const Stretch> stretch = stretch_at(evaluation.point(row));
  const bool goes_back = evaluation.gradients_per_row() != 0 && angles_.size() != 0;
  const std::vector<StepBack> back = goes_back ? way_back(steps_, stretch->steps) : std::vector<StepBack>();
  std::vector sums(evaluation.gradients_per_row(), std::vector<double>(angles_.size()));
  // A run that throws takes its half-done branches with it.
  std::unique_ptr<Engines> running = engines_ ? std::move(engines_) : make_();
  const auto differentiate = [&](std::span<const BranchValues> branches, std::span<const RunningMean> means) {
    std::vector<double> weights(means.size());
    for (std::size_t which = 0; goes_back && which < sums.size(); ++which) {
      for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = evaluation.weight(row, which, k);
      running->adjoint.value().add_round({stretch->steps, back, weights}, branches, means, sharers_.get(),
                                         sums[which]);
    }
  };
  const ShotCourse course = {.first = stretch, .keeps_detours = goes_back, .sharers = sharers_.get()};
  const u64 seed = evaluation.seed_of(row);
  const std::vector<Estimate> means =
      running->trajectories.run(course, shots_, seed, nullptr, differentiate).means;
  engines_ = std::move(running);
  for (std::size_t k = 0; k < means.size(); ++k) evaluation.set(row, k, means[k]);
  for (std::size_t which = 0; which < sums.size(); ++which) {
    for (double& sum : sums[which]) sum /= static_cast<double>(shots_);
    angles_.pull_back(sums[which], evaluation.gradient(row, which));
  }
}

}  // namespace ketwarp::detail
