// Work on a batch of states in which each member has gates of its own, so that no plan is shared.
#pragma once

#include <memory>
#include <span>

#include "kernels/backend.hpp"
#include "kernels/shots/body.hpp"

namespace ketwarp::detail {

// Up to here a state stays in a cache while its gates run one by one, which beats planning them.
inline constexpr int kMaxSmallQubits = 16;

// Each part that is asked for is done, in this order. Only a small state takes gates or draws.
struct StateJob {
  void* state = nullptr;
  std::span<const SmallGate> gates = {};

  const void* copy_from = nullptr;  // for a job that does nothing else
  void* copy_to = nullptr;

  PackedHermitian* density = nullptr;  // of `weighed`, and not normalised
  BitPair weighed = {};
  bool diagonal_is_enough = false;

  // With a second state, `density` instead begins with the entries that cross_pair() sums. No spread state
  // has one.
  void* lambda = nullptr;
  std::span<const SmallGate> lambda_gates = {};
  Sweep crossed = {};

  std::span<const double> randoms = {};  // from 0 to 1
  std::span<u64> drawn = {};             // an index for each
};

class ShotKernels {
 public:
  virtual ~ShotKernels() = default;

  // Follows the back end's queued work, and returns with its own done. Touches only the first 2^qubits
  // amplitudes of each state. A job's results depend neither on the other jobs nor on the threads.
  virtual void run(std::span<const StateJob> jobs) = 0;
};

// For the back ends' load_shot_kernels().
class Queue;
[[nodiscard]] std::unique_ptr<ShotKernels> make_cpu_shot_kernels(const DeviceBackend& backend, int qubits);
[[nodiscard]] std::unique_ptr<ShotKernels> make_gpu_shot_kernels(const Queue& queue, DType dtype, int qubits);

}  // namespace ketwarp::detail
