// Shots that have had the same history so far, and the pool in which such branches wait for a thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "simulator/shots/engine.hpp"
#include "simulator/shots/tally.hpp"

namespace ketwarp::detail {

// Where a trajectory took another outcome of a channel than the first, or scaled its state up.
struct Detour {
  u32 step = 0;
  u32 outcome = 0;
  double factor = 1;
};

struct ShotHistory {
  std::shared_ptr<const Stretch> stretch;  // null before the start
  std::size_t next_step = 0;
  u64 events = 0;

  std::vector<MeasurementRecord> records = {};  // by id
  std::vector<MeasurementId> open = {};         // the first of each open qubit
  u64 open_qubits = 0;
  u64 touched_qubits = 0;  // of those, the ones whose measurement is not final
  u64 known_qubits = 0;    // have a definite value...
  u64 known_ones = 0;      // ...which is this

  double least_norm = 1;  // a bound on the state's squared norm
  bool is_weighed = false;
  PackedHermitian density = {};      // then, of the qubits of the next event
  std::vector<Detour> detours = {};  // if the course keeps them
};

struct ShotBranch {
  std::vector<ShotKey> shots;  // in the order of their numbers
  ShotHistory history = {};
  std::unique_ptr<ShotState> state = nullptr;
  std::size_t place = 0;  // of its first shot, were the round's shots lined up by branch

  bool is_ending = false;
  bool is_foreign = false;  // then, whether another rank gives its results
  std::vector<double> randoms = {};
  std::vector<u64> drawn = {};

  [[nodiscard]] bool is_queued() const { return state && state->is_queued; }
};

// Which branches a rank takes. All ranks walk those of many shots, and one rank a smaller one and all that
// splits off it. So the branches, and with them all results, are those of one process.
class BranchShare {
 public:
  BranchShare() = default;
  BranchShare(int rank, int ranks, std::size_t shots);

  [[nodiscard]] bool is_common(std::size_t shots) const { return shots > most_own_; }
  // For a common branch that ends, or a smaller one that splits off it. Places are dealt out in runs.
  [[nodiscard]] bool is_foreign(const ShotBranch& branch) const {
    return (branch.place + (branch.shots.size() / 2)) / std::max<std::size_t>(most_own_, 1) % ranks_ != rank_;
  }

 private:
  u64 rank_ = 0;
  u64 ranks_ = 1;
  std::size_t most_own_ = 0;
};

// Any thread may use it.
class BranchPool {
 public:
  explicit BranchPool(std::size_t most_states) : most_states_(most_states) {}

  void begin_round(std::vector<ShotKey> shots, BranchShare share);
  // A branch without a state will be run again from the start.
  void add(std::unique_ptr<ShotBranch> branch);
  // The newest branch, with a state. Null if there is none just now or, with `wait`, if the round is over.
  [[nodiscard]] std::unique_ptr<ShotBranch> take(ShotEngine& engine, bool wait);
  // Null if the budget is spent.
  [[nodiscard]] std::unique_ptr<ShotState> spare_state(ShotEngine& engine);
  void retire(ShotBranch& branch);
  // For shots that another rank runs, split off a branch that goes on.
  void forget(std::size_t shots) { shots_left_ -= shots; }

  [[nodiscard]] const BranchShare& share() const { return share_; }
  [[nodiscard]] std::size_t shots_left() const { return shots_left_; }
  [[nodiscard]] std::size_t states_made() const { return states_made_; }

  // Ends the round for every thread.
  void fail(std::exception_ptr failure);
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  void rethrow_failure() const;

 private:
  std::unique_ptr<ShotState> find_state(ShotEngine& engine);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<ShotBranch>> started_;
  std::vector<std::unique_ptr<ShotBranch>> unstarted_;
  std::vector<std::unique_ptr<ShotState>> spare_states_;
  BranchShare share_;
  std::size_t most_states_;
  std::size_t states_made_ = 0;
  std::atomic<std::size_t> shots_left_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace ketwarp::detail
