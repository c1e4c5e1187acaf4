#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

/// What running a circuit once would take.
struct PlanSummary {
  Backend backend = Backend::cpu;  ///< Never `automatic`.
  int qubits = 0;
  std::uint64_t gates = 0;       ///< After gate definitions, broadcasts and loops are expanded.
  std::uint64_t passes = 0;      ///< Reads and writes of the whole state.
  std::uint64_t bytes = 0;       ///< Memory for the state and the plan's tables, up to 2^64 - 1.
  double estimated_seconds = 0;  ///< From a fixed cost model: a guide to the order of magnitude.
  /// A dynamic or noisy circuit is described by one shot without errors, with every parameter 1.
  bool is_one_shot = false;
  bool is_partial = false;  ///< Then, whether the figures stop where a measured bit first decides the path.
  /// On several ranks, the passes and bytes are those of each.
  int ranks = 1;
  std::uint64_t exchanges = 0;   ///< All-to-all, each of one qubit or several.
  std::uint64_t bytes_sent = 0;  ///< By each rank, which receives as many; up to 2^64 - 1.
  int active_qubits = 0;         ///< Those that are simulated: an idle one costs nothing.
  Space space = Space::full;     ///< Never `automatic`.
  std::uint64_t amplitudes = 0;  ///< Of a sector.
  /// Which sector it is, or why there is none, such as the first gate that rules one out. A Plan gives only
  /// the first.
  std::string space_note = {};
  /// If the circuit runs in pieces: the parts that no gate joins, the light cones within them, and the widest
  /// piece. The space, passes and bytes are then that piece's. Otherwise these are 0 and empty.
  std::uint64_t parts = 0;
  std::uint64_t cones = 0;
  int widest_qubits = 0;
  std::string widest = {};
};

/// Ranks to spread a state over, each with one device. Set fields by name: later releases add more.
struct Cluster {
  int ranks = 1;                        ///< A power of two.
  double link_bytes_per_second = 25e9;  ///< What a rank can send while it receives as much.
};

/// Plans `circuit` without allocating a state, so it may be larger than any device at hand. For a cluster
/// of several ranks, it needs neither a communicator nor a GPU.
[[nodiscard]] PlanSummary summarize(const Circuit& circuit, const Options& options = {},
                                    const Cluster& cluster = {});
/// For the expectation values of `observables` alone, which need only their light cones; with none, for
/// counts. Noise can join or widen the pieces.
[[nodiscard]] PlanSummary summarize(const Circuit& circuit, const Options& options, const Cluster& cluster,
                                    std::span<const PauliSum> observables, const NoiseModel& noise = {});

/// A circuit prepared once, to be applied to states many times with any parameter values.
/// One thread at a time may use it.
class Plan {
 public:
  explicit Plan(const Circuit& circuit, const Options& options = {});
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;
  ~Plan();

  [[nodiscard]] PlanSummary summary() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  friend class State;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ketwarp
