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

TrajectoryEvaluator::TrajectoryEvaluator(const PreparedCircuit& circuit, u64 shots,
                                         std::shared_ptr<Communicator> sharers)
    : options_(circuit.space->options()),
      sharers_(std::move(sharers)),
      steps_(steps_of(circuit.lowered)),
      shots_(shots),
      small_matrices_(runs_unplanned(options_, circuit.lowered.qubits)),
      make_([options = options_, demand = demand_of_trajectories(circuit, shots, options_),
             observables = circuit.observables] {
        return std::make_unique<Trajectories>(options, demand, observables, 0);
      }),
      trajectories_(make_()) {}

void TrajectoryEvaluator::evaluate(const Evaluation& evaluation) {
  for (std::size_t row = 0; row < evaluation.rows; ++row) {
    if (row != 0) report(static_cast<double>(row) / static_cast<double>(evaluation.rows));
    const std::vector<Estimate> means =
        estimate_row(evaluation.point(row), ShotKey::of(evaluation.seed, evaluation.first_row + row).bits);
    for (std::size_t k = 0; k < means.size(); ++k) evaluation.set(row, k, means[k]);
  }
}

// The sharers go through the same rows: if one is told to stop, all stop.
void TrajectoryEvaluator::report(double done) const {
  const auto own = [&] { report_progress(options_, done); };
  sharers_ ? together(*sharers_, own) : own();
}

std::vector<Estimate> TrajectoryEvaluator::estimate_row(std::span<const double> angles, u64 seed) {
  auto stretch = std::make_shared<Stretch>(Stretch{.steps = steps_});
  for (ShotStep& step : stretch->steps) {
    if (step.kind != ShotStep::Kind::gate) continue;
    step.gate = with_angles(std::move(step.gate), angles);
    if (small_matrices_) step.gate = as_small_matrix(std::move(step.gate));
  }
  // A run that throws takes its half-done branches with it.
  std::unique_ptr<Trajectories> running = trajectories_ ? std::move(trajectories_) : make_();
  std::vector<Estimate> means =
      running->run({.first = std::move(stretch), .sharers = sharers_.get()}, shots_, seed, nullptr).means;
  trajectories_ = std::move(running);
  return means;
}

}  // namespace ketwarp::detail
