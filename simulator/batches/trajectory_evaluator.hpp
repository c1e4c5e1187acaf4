// Expectation values under noise, as means over trajectories.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "simulator/prepare/prepare.hpp"
#include "simulator/shots/trajectories.hpp"

namespace ketwarp::detail {

// The work for one row.
[[nodiscard]] Demand demand_of_trajectories(const ReducedCircuit& circuit, u64 shots, const Options& options);

class TrajectoryEvaluator final : public Evaluator {
 public:
  // The circuit's parameters are its angles. `sharers`, unless null, share out the trajectories, and the
  // circuit's options are those of this rank alone.
  TrajectoryEvaluator(const PreparedCircuit& circuit, u64 shots, std::shared_ptr<Communicator> sharers);

  void evaluate(const Evaluation& evaluation) override;

 private:
  [[nodiscard]] std::vector<Estimate> estimate_row(std::span<const double> angles, u64 seed);
  void report(double done) const;

  Options options_;
  std::shared_ptr<Communicator> sharers_;
  std::vector<ShotStep> steps_;
  u64 shots_;
  bool small_matrices_;
  std::function<std::unique_ptr<Trajectories>()> make_;
  std::unique_ptr<Trajectories> trajectories_;
};

}  // namespace ketwarp::detail
