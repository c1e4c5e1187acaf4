// Takes branches through their steps, and splits them where their shots draw different outcomes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/shots/branch.hpp"

namespace ketwarp::detail {

struct ShotCourse {
  std::shared_ptr<const Stretch> first;
  ShotPaths* paths = nullptr;  // only needed for counts, or if `first` awaits a bit
  const void* initial_state = nullptr;
  bool counts = false;
  bool keeps_detours = false;       // if its only stretch has only gates and channels
  Communicator* sharers = nullptr;  // ranks that each take some of the branches, with whole states
};

// The observables' values for the shots of one branch.
struct BranchValues {
  ShotKey first_shot;
  std::size_t shots = 0;
  std::vector<double> values;
  double norm = 1;  // of its state, squared
  std::vector<Detour> detours = {};
};

// One thread's share of the work.
class ShotWalker {
 public:
  // `width` branches advance together, and their work goes to the device as one batch.
  ShotWalker(const Placement& placement, int qubits, std::span<const PauliSum> observables, BranchPool& pool,
             std::size_t width);

  // Returns when the pool's round is over. Calls `between_batches`, unless it is empty.
  void work(const ShotCourse& course, const std::function<void()>& between_batches);
  // Hands over the results so far.
  void collect(Counts& counts, std::vector<BranchValues>& values);

  [[nodiscard]] std::size_t plans_made() const { return engine_.plans_made(); }
  [[nodiscard]] std::size_t chained_gates() const { return engine_.chained_gates(); }
  [[nodiscard]] std::size_t branches_ended() const { return branches_ended_; }

 private:
  [[nodiscard]] const ShotState* pace_setter() const;
  void start(ShotBranch& branch);
  void advance(ShotBranch& branch);
  void conclude(ShotBranch& branch);

  // These give false or nothing if the branch has to wait for the engine. They are then called again.
  bool take_step(ShotBranch& branch, const ShotStep& step);
  bool collapse(ShotBranch& branch, int qubit);
  bool renormalise(ShotBranch& branch);
  bool read_awaited_bit(ShotBranch& branch, MeasurementId id);
  std::optional<std::size_t> draw_and_apply(ShotBranch& branch, const Unravelling& channel, BitPair qubits);
  // The choice, below `choices`, that all the shots make. If they differ, it splits the branch.
  template <class Choose>
  std::optional<std::size_t> agree(ShotBranch& branch, std::size_t choices, const Choose& choose);

  void split(ShotBranch& branch);
  bool leave_to_others(ShotBranch& branch, ShotBranch& others);
  void rescale(ShotBranch& branch, int qubit);
  void note_detour(ShotHistory& history, std::size_t outcome, double factor) const;
  void begin_ending(ShotBranch& branch);

  BranchPool& pool_;
  std::size_t width_;
  bool has_observables_;
  const ShotCourse* course_ = nullptr;

  std::vector<std::unique_ptr<ShotBranch>> active_;
  std::vector<std::unique_ptr<ShotBranch>> split_off_;  // whose states are yet to be copied
  std::vector<u16> choices_;                            // of each shot, in agree()
  std::vector<std::size_t> votes_;                      // for each choice
  std::vector<double> rests_;

  Tally tally_;
  std::vector<BranchValues> values_;
  std::size_t branches_ended_ = 0;

  ShotEngine engine_;  // goes first, and waits for queued work before the states are freed
};

}  // namespace ketwarp::detail
