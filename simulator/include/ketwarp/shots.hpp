#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/counts.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

inline constexpr std::uint64_t kMaxShots = 1'000'000'000'000;

/// Set fields by name: later releases add more.
struct ShotRequest {
  std::uint64_t shots = 1024;  ///< From 1 to kMaxShots.
  std::uint64_t seed = 0;
  bool counts = true;                      ///< Whether they are wanted.
  std::vector<PauliSum> observables = {};  ///< Final measurements are ignored.
  NoiseModel noise = {};
  NoiseMethod method = NoiseMethod::trajectories;
  std::optional<Array> initial_state = {};  ///< In place of |0...0>: 2^n amplitudes of norm 1.
  /// Bytes for the states that branches keep; 0 takes half of what is free. One state is always allowed. Less
  /// memory costs time, and changes no result.
  std::uint64_t memory_budget = 0;
};

struct ShotResults {
  Counts counts;
  std::vector<Estimate> expectations;  ///< Means over the shots; exact with NoiseMethod::density.
  Backend backend = Backend::cpu;      ///< Never `automatic`.
  std::vector<std::string> warnings;
};

/// Runs any circuit, dynamic and noisy ones included. NoiseMethod::density throws ErrorKind::unsupported if
/// the circuit reads a measured bit, or if the counts need one that was not measured at the end.
[[nodiscard]] ShotResults run_shots(const Circuit& circuit, std::span<const double> parameters,
                                    const ShotRequest& request, const Options& options = {});

/// Whether any channel may act: one of the model's, or one that the circuit itself holds.
[[nodiscard]] bool has_channels(const Circuit& circuit, const NoiseModel& noise = {});

/// Whether all shots end in one and the same state, so that State::apply() serves. Only the request's noise
/// and initial state matter: a reset of a qubit that need not be 0 is a measurement.
[[nodiscard]] bool has_final_state(const Circuit& circuit, const ShotRequest& request = {});

/// A NumPy file's vector, on the CPU. Throws ErrorKind::invalid_input unless it is a state of `qubits`, with
/// a norm within 1e-6 of 1.
[[nodiscard]] Array read_state(const std::filesystem::path& path, int qubits);

}  // namespace ketwarp
