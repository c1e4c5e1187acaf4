#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

namespace detail {
struct BatchAccess;
}

enum class Differentiation : std::uint8_t {
  automatic,        ///< The adjoint method; but parameter shifts for shots without channels.
  parameter_shift,  ///< Two or four values for each use of a parameter, run as a batch.
};

/// What an objective will be asked for, which decides its memory and how much planning pays. Set fields by
/// name: later releases add more.
struct EvaluationOptions {
  bool gradient = true;              ///< Adjoint gradients take two state vectors; values alone take one.
  std::uint64_t evaluations = 1000;  ///< Calls. A rough guess is enough; it is not a limit.
  Differentiation differentiation = Differentiation::automatic;
  /// If not 0, each value is a mean over so many shots for each group of terms that are measured together.
  std::uint64_t shots = 0;
  std::uint64_t seed = 0;  ///< Of the shots.
  /// With channels here or in the circuit, `shots` is the number of trajectories for each value (1,024 if 0).
  /// NoiseMethod::density is exact, and takes no shots. Readout error acts only on shots without channels,
  /// where bits are read.
  NoiseModel noise = {};
  NoiseMethod noise_method = NoiseMethod::trajectories;
};

/// The shots or trajectories behind each value, for each group of terms; 0 if values are exact.
[[nodiscard]] std::uint64_t shots_for(const Circuit& circuit, const EvaluationOptions& evaluation);

struct Estimate {
  double value = 0;
  double standard_error = 0;  ///< 0 if the value is exact.
};

/// The expectation value of an observable after a circuit on |0...0>, as a function of the circuit's
/// parameters. The constructor does all planning and allocation. One thread at a time may use it.
class Objective {
 public:
  Objective(const Circuit& circuit, const PauliSum& observable, const Options& options = {},
            const EvaluationOptions& use = {});
  Objective(Objective&&) noexcept;
  Objective& operator=(Objective&&) noexcept;
  ~Objective();

  [[nodiscard]] std::size_t parameter_count() const;
  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const;
  /// Likewise.
  [[nodiscard]] Space space() const;
  /// Whether values depend on the seed.
  [[nodiscard]] bool is_sampled() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// `parameters` are in order of declaration.
  [[nodiscard]] double value(std::span<const double> parameters);
  /// Also writes the derivative by each parameter into `gradient`.
  double value_and_gradient(std::span<const double> parameters, std::span<double> gradient);
  /// The value with its standard error.
  [[nodiscard]] Estimate estimate(std::span<const double> parameters);

  /// For the caller's own optimiser. An empty `gradient` is not computed.
  double operator()(std::span<const double> parameters, std::span<double> gradient = {});

  /// <d_i psi|d_j psi> - <d_i psi|psi><psi|d_j psi>, exactly, as a complex128 matrix on the CPU. Its real
  /// part is the Fubini-Study metric. Takes a state vector for each parameter.
  [[nodiscard]] Array geometric_tensor(std::span<const double> parameters);

  /// Later shots are those of a new objective with this seed.
  void reseed(std::uint64_t seed);

 private:
  friend struct detail::BatchAccess;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ketwarp
