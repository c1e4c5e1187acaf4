#include "simulator/shots/shot_demand.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include <ketwarp/error.hpp>

#include "kernels/random.hpp"
#include "simulator/shots/engine.hpp"

namespace ketwarp::detail {
namespace {

// Follows one shot, and counts each step once for every branch that the shots have split into by then.
class BranchCount {
 public:
  explicit BranchCount(u64 shots) : shots_(static_cast<double>(shots)) {}

  void add(const Stretch& stretch) {
    for (const ShotStep& step : stretch.steps) {
      split(collapses_.before(step));
      if (step.channel) {
        errors_ += step.channel->rate();
        ++channels_;
      }
      if (step.kind != ShotStep::Kind::gate) continue;
      ++length_;
      steps_ += branches();
      gates_ += branches() * gates_in(step.gate);
    }
    if (stretch.awaits) split(1);
  }

  // `ending` is what reading the results off one branch takes, in gates.
  [[nodiscard]] Work when_planned(double ending) const {
    return {.gates = gates_ + (branches() * ending),
            .passes = (2 * collapsed_) + (8 * branches()),
            .waits = (3 * collapsed_) + (10 * branches())};
  }

  [[nodiscard]] Work when_unplanned(double ending) const {
    constexpr double kGatesForPass = 4;
    // A GPU waits at each channel at which some shots leave, but all branches advance together.
    const double rounds = 1 + (std::min(channels_, errors_ * shots_) / 2);
    return {.waits = 2 * (splits_ + rounds) + (ending > 0 ? 2 * branches() : 0),
            .lone_gates =
                (kSimpleGate * steps_) + (kGatesForPass * (collapsed_ + branches())) + (branches() * ending),
            .chained_gates = kSimpleGate * length_};
  }

 private:
  [[nodiscard]] double branches() const { return std::min(shots_, std::exp2(splits_) + (errors_ * shots_)); }

  void split(int times) {
    collapsed_ += times * branches();
    splits_ += times;
  }

  double shots_;
  CollapseCounter collapses_;
  double splits_ = 0;
  double errors_ = 0;  // expected in a shot
  double channels_ = 0;
  double length_ = 0;
  // Summed over the branches.
  double steps_ = 0;
  double gates_ = 0;
  double collapsed_ = 0;
};

// With outcomes as good as random, so that a loop until success ends.
void follow_one_way(ShotPaths& paths, BranchCount& count) {
  constexpr u64 kMostStretches = 1000;
  std::shared_ptr<const Stretch> stretch = paths.first();
  try {
    for (u64 read = 0; stretch->awaits && read < kMostStretches; ++read) {
      stretch = paths.next(*stretch, split_mix(0, read) % 2 != 0);
      count.add(*stretch);
    }
  } catch (const Error& error) {
    // A fault on this way is the run's to report, since no shot may ever take it.
    if (error.kind() == ErrorKind::cancelled) throw;
  }
}

}  // namespace

Demand demand_of_shots(const Options& options, const Stretch& first, const ShotJob& job) {
  BranchCount count(job.shots);
  count.add(first);
  if (job.paths != nullptr) follow_one_way(*job.paths, count);
  double ending = 0;
  for (const PauliSum& observable : job.observables) ending += gates_in(observable);
  return {.qubits = job.qubits,
          .more = runs_unplanned(options, job.qubits) ? count.when_unplanned(ending)
                                                      : count.when_planned(ending)};
}

}  // namespace ketwarp::detail
