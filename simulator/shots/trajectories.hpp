// Runs shots as a tree of branches, on as many threads or in as wide batches as pay.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/objective.hpp>

#include "simulator/placement/placement.hpp"
#include "simulator/shots/walker.hpp"

namespace ketwarp::detail {

// Throws for a number beyond the limit.
void check_shots(u64 shots);

class Trajectories {
 public:
  struct Results {
    Counts counts;
    std::vector<Estimate> means;
  };
  // What sharing has come to, over all runs.
  struct Effort {
    std::size_t branches = 0;
    std::size_t states = 0;
    std::size_t plans = 0;
  };

  // `options` names a back end. `demand` is from demand_of_shots(); `memory_budget` as in ShotRequest.
  Trajectories(const Options& options, const Demand& demand, std::span<const PauliSum> observables,
               u64 memory_budget);

  // It cannot be used again once this has thrown. `progress` is as in Options.
  [[nodiscard]] Results run(const ShotCourse& course, u64 shots, u64 seed,
                            const std::function<bool(double)>& progress);
  [[nodiscard]] Effort effort() const;

 private:
  struct Shape {
    std::size_t threads = 1;  // that walk; those of a large state's passes come on top
    std::size_t width = 1;
    std::size_t states = 1;
  };
  static Shape shape_for(const Options& options, const Demand& demand, u64 memory_budget);
  void run_round(const ShotCourse& course, const std::function<void()>& between_batches);

  Options options_;
  std::size_t observable_count_;
  Shape shape_;
  BranchPool pool_;
  std::vector<std::unique_ptr<ShotWalker>> walkers_;  // the first is the caller's
};

}  // namespace ketwarp::detail
