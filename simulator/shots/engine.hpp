// The states of branches on a back end. Gates wait until something needs the amplitudes.
//
// What is multiplied and planned together depends only on what a state has been through, and never on when
// it was copied. So a branch that is recomputed has the same bits as one that was kept.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "linalg/runtime/memory.hpp"
#include "simulator/ranks/shares.hpp"
#include "simulator/shots/fuser.hpp"
#include "simulator/shots/segment_cache.hpp"

namespace ketwarp::detail {

// Whether gates run one by one, without a plan. They must then be as as_small_matrix() gives them.
[[nodiscard]] inline bool runs_unplanned(const Options& options, int qubits) {
  return traits_of(options.backend).is_optimised && qubits <= kMaxSmallQubits && !is_spread(options);
}

struct ShotState {
  void* data = nullptr;  // in natural order, and not normalised
  Buffer memory = {};    // unless another owns it
  std::vector<SmallGate> ready = {};
  GateFuser fuser = {};
  Segment waiting = {};  // in place of those two, for a planned state
  u64 channels_passed = 0;
  bool is_queued = false;

  void forget_gates() {
    ready.clear();
    fuser.clear();
    waiting.clear();
    channels_passed = 0;
  }
};

// For one thread. A state may move to another engine of the same kind while it has nothing queued.
class ShotEngine {
 public:
  // Global phases matter only between two states.
  ShotEngine(const Placement& placement, int qubits, std::span<const PauliSum> observables,
             bool global_phase = false);

  [[nodiscard]] std::unique_ptr<ShotState> allocate();
  // `initial` is in the back end's memory and precision, or null for |0...0>.
  void start(ShotState& state, const void* initial);

  void apply(ShotState& state, const Primitive& gate);
  void apply(ShotState& state, BitPair targets, std::span<const HostComplex> matrix, bool unitary);
  // Call after each channel, whatever it did.
  void pass_channel(ShotState& state);

  // One of these at most for each state, which is then left alone for as long as it is queued.
  void queue_copy(ShotState& from, ShotState& to);
  void queue_weighing(ShotState& state, BitPair qubits, bool diagonal_is_enough, PackedHermitian& density);
  // Applies all that waits, and draws a basis state for each random number. `density` gets the norm.
  void queue_ending(ShotState& state, std::span<const double> randoms, std::span<u64> drawn,
                    PackedHermitian* density);
  // Takes the sums of cross_pair(). Gates that wait on other qubits stay there, and so must cancel: each of
  // lambda's is the inverse of the adjoint of psi's.
  void queue_crossing(ShotState& psi, ShotState& lambda, const Sweep& pairs, PackedHermitian& entries);
  // Whether so many gates were ready that it has queued them.
  bool queue_backlog(ShotState& state);
  // With a `pace_setter`, no job does more gates than that state's, and those that have more stay queued.
  void run_queued(const ShotState* pace_setter = nullptr);
  // No gate waits for others after this. It is done by the state's next job.
  void release_all(ShotState& state);

  // After its ending. Not normalised.
  [[nodiscard]] std::vector<double> measure_observables(const ShotState& state);

  [[nodiscard]] std::size_t plans_made() const { return segments_.plans_made(); }
  // The gates of the longest job of each batch, which is what a GPU waits for.
  [[nodiscard]] std::size_t chained_gates() const { return chained_gates_; }

 private:
  struct QueuedJob {
    StateJob job;                      // with the gates that are left
    std::array<ShotState*, 2> states;  // its own, and the second that it involves, or its own again
  };

  [[nodiscard]] Amplitudes amplitudes(const ShotState& state) const;
  void run_ready(ShotState& state);
  void run_waiting(ShotState& state);
  void queue(ShotState& state, StateJob job, ShotState* second = nullptr);
  void run_batch();

  std::shared_ptr<DeviceBackend> backend_;
  Options options_;
  int qubits_;
  int local_qubits_;
  bool is_planned_;
  std::unique_ptr<ShotKernels> kernels_;
  SegmentCache segments_;
  std::vector<std::unique_ptr<LoadedObservable>> observables_;
  std::vector<QueuedJob> queued_;
  std::vector<StateJob> batch_;
  std::size_t chained_gates_ = 0;
};

}  // namespace ketwarp::detail
