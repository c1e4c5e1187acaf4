#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// A part of a Hamiltonian that changes with time. The coefficient may jump, but a pulse that is shorter than
/// 1 / 4,096 of a call's time may be missed.
struct Drive {
  PauliSum sum;
  std::function<double(double time)> coefficient;
};

/// From a formula of `t`, such as "sin(0.8 * t)", with the functions of circuit JSON.
[[nodiscard]] std::function<double(double)> parse_time_function(std::string_view formula);

/// Set fields by name: later releases add more.
struct EvolutionOptions {
  /// On the distance of the result from the exact state. By default 1e-10, or 1e-5 in single precision.
  std::optional<double> tolerance = {};
  bool imaginary = false;          ///< Multiplies by exp(-time H) instead, and keeps the norm.
  std::vector<Drive> drives = {};  ///< Added to H.
  double start_time = 0;           ///< At which the drives begin.
};

struct EvolutionReport {
  std::uint64_t steps = 0;
  std::uint64_t products = 0;  ///< With H.
  double error_estimate = 0;   ///< Of truncating the steps, rounding aside; at most the tolerance.
};

/// Multiplies the state by exp(-i time H), in Krylov steps on its device. `time` may be negative. Reports to
/// the state's progress callback; a cancelled call leaves the state at some time on the way.
EvolutionReport evolve(State& state, const PauliSum& hamiltonian, double time,
                       const EvolutionOptions& options = {});

/// Set fields by name: later releases add more.
struct TimeSeriesOptions {
  std::vector<PauliSum> observables = {};  ///< By default, Z on each qubit.
  /// How many equally spaced times to report, beside 0. By default 10, or its greatest common divisor with
  /// the Trotter steps.
  std::optional<std::uint64_t> steps = {};
  /// Of Krylov steps, on the error of any expectation value. By default 1e-9, or 1e-4 in single precision.
  std::optional<double> tolerance = {};
  int trotter_order = 0;              ///< 1, 2 or 4 takes Trotter steps in place of those.
  std::uint64_t trotter_steps = 100;  ///< Over the whole time.
  bool imaginary = false;             ///< These two are as in EvolutionOptions, and take no Trotter steps.
  std::vector<Drive> drives = {};
};

struct TimeSeries {
  std::vector<double> times;                      ///< From 0.
  std::vector<std::vector<double>> expectations;  ///< [time][observable]
  double tolerance = 0;                           ///< These two are of Krylov steps...
  std::uint64_t products = 0;
  double energy_drift = 0;         ///< ...and this of Trotter steps.
  Backend backend = Backend::cpu;  ///< Never `automatic`.
  Space space = Space::full;       ///< Likewise.
  std::vector<std::string> warnings;
};

/// As `ketwarp evolve`: follows expectation values as the state that `start` makes evolves by exp(-i time H).
/// The Hamiltonian and the observables must fit the circuit's qubits.
[[nodiscard]] TimeSeries evolve(const Circuit& start, std::span<const double> parameters,
                                const PauliSum& hamiltonian, double time,
                                const TimeSeriesOptions& settings = {}, const Options& options = {});
/// The same from a state, which is left at the last time.
[[nodiscard]] TimeSeries follow(State& state, const PauliSum& hamiltonian, double time,
                                const TimeSeriesOptions& settings = {});

}  // namespace ketwarp
