/// Any circuit, as `ketwarp run` runs it: from one final state where it has one, and otherwise shot by shot.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// If it asks for nothing, the result has the counts of 1,024 shots or, for a circuit that measures nothing,
/// the likeliest states. Set fields by name: later releases add more.
struct RunRequest {
  std::optional<std::uint64_t> shots = {};  ///< Asks for counts.
  std::vector<PauliSum> observables = {};
  std::optional<std::uint64_t> seed = {};  ///< By default it is drawn.
  /// Even an empty model runs by shots, so that a scan from no noise upwards has results of one kind.
  std::optional<NoiseModel> noise = {};
  NoiseMethod method = NoiseMethod::trajectories;
  std::optional<std::filesystem::path> initial_state = {};  ///< A NumPy file.

  /// These three need a single final state.
  std::size_t likeliest = 0;
  std::vector<std::uint64_t> amplitudes = {};  ///< Their indices.
  std::optional<std::filesystem::path> save_state = {};
};

struct RunResult {
  std::optional<Counts> counts = {};
  std::optional<std::vector<BasisProbability>> likeliest = {};
  std::vector<std::complex<double>> amplitudes = {};
  std::vector<double> expectations = {};
  std::vector<double> standard_errors = {};  ///< Empty for a single final state.
  bool is_sampled = false;                   ///< Whether the expectations are means over shots.
  std::uint64_t shots = 0;                   ///< 0 if there were none.
  std::optional<std::uint64_t> seed = {};    ///< Of those.
  Backend backend = Backend::cpu;            ///< Never `automatic`.
  Space space = Space::full;                 ///< Likewise.
  std::vector<std::string> warnings = {};
};

[[nodiscard]] RunResult run_circuit(const Circuit& circuit, std::span<const double> parameters = {},
                                    const RunRequest& request = {}, const Options& options = {});

}  // namespace ketwarp
