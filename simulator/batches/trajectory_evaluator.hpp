// Expectation values under noise, as means over trajectories, and their derivatives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/prepare/prepare.hpp"
#include "simulator/shots/trajectory_adjoint.hpp"

namespace ketwarp::detail {

// The work for one row.
[[nodiscard]] Demand demand_of_trajectories(const ReducedCircuit& circuit, u64 shots, const Options& options);

class TrajectoryEvaluator final : public Evaluator {
 public:
  // `sharers`, unless null, share out the trajectories, and the circuit's options are those of this rank
  // alone.
  TrajectoryEvaluator(const PreparedCircuit& circuit, u64 shots, bool backward,
                      std::shared_ptr<Communicator> sharers);

  void evaluate(const Evaluation& evaluation) override;

 private:
  struct Engines {
    std::optional<TrajectoryAdjoint> adjoint;  // comes first: the other takes what memory is left
    Trajectories trajectories;
  };

  void estimate_row(const Evaluation& evaluation, std::size_t row);
  [[nodiscard]] std::shared_ptr<const Stretch> stretch_at(std::span<const double> point);
  void report(double done) const;

  Options options_;
  std::shared_ptr<Communicator> sharers_;
  AngleProgram angles_;
  std::vector<ShotStep> steps_;
  u64 shots_;
  bool small_matrices_;
  std::function<std::unique_ptr<Engines>()> make_;
  std::unique_ptr<Engines> engines_;
};

}  // namespace ketwarp::detail
