// Runs shots as a tree of branches, on as many threads or in as wide batches as pay.
//
// - A measurement is put off until a gate mixes its qubit or the program reads its bit. Those still open at
//   the end are drawn together from the last state.
// - A collapse sums the probabilities once, and each shot compares them with its own random number: a
//   function of the seed, the shot, and its events so far. The last draw from a state of over 16 qubits is
//   keyed by the branch's first shot.
// - The smallest part of a split goes on, so at most log2(shots) states wait behind a branch. A part that
//   gets no copy of the state is run again from the start.
// - Up to 16 qubits there is no plan, and up to 512 branches advance in one launch on a GPU. Larger states
//   take the usual passes, of which only those that recur are compiled.
// - States are not normalised at each step. Results are divided by the norm, and a state is scaled up by a
//   power of 2 long before it could underflow.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/objective.hpp>

#include "simulator/placement/placement.hpp"
#include "simulator/shots/running_mean.hpp"
#include "simulator/shots/walker.hpp"

namespace ketwarp::detail {

// Throws for a number beyond the limit.
void check_shots(u64 shots);

// Calls `work` on a thread of its own for each number below `count`, as far as threads can be had, and on
// this one for 0. The calls must share out their work as they go, and not throw.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& work);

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

  struct Shape {
    std::size_t threads = 1;  // that walk; those of a large state's passes come on top
    std::size_t width = 1;
    std::size_t states = 1;
  };
  // Is given the branches of each round, on all ranks and in a fixed order, and the means up to its end.
  using RoundReader = std::function<void(std::span<const BranchValues>, std::span<const RunningMean>)>;

  [[nodiscard]] static Shape shape_for(const Options& options, const Demand& demand, u64 memory_budget);

  // `options` names a back end. `demand` is from demand_of_shots(); `memory_budget` as in ShotRequest.
  Trajectories(const Options& options, const Demand& demand, std::span<const PauliSum> observables,
               u64 memory_budget);

  // It cannot be used again once this has thrown. `progress` is as in Options.
  [[nodiscard]] Results run(const ShotCourse& course, u64 shots, u64 seed,
                            const std::function<bool(double)>& progress, const RoundReader& read = nullptr);
  [[nodiscard]] Effort effort() const;

 private:
  void run_round(const ShotCourse& course, const std::function<void()>& between_batches);

  Options options_;
  std::size_t observable_count_;
  Shape shape_;
  BranchPool pool_;
  std::vector<std::unique_ptr<ShotWalker>> walkers_;  // the first is the caller's
};

}  // namespace ketwarp::detail
