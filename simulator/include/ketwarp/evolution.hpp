#pragma once

#include <cstdint>
#include <optional>

#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// Set fields by name: later releases add more.
struct EvolutionOptions {
  /// On the distance of the result from the exact state. By default 1e-10, or 1e-5 in single precision.
  std::optional<double> tolerance = {};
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

}  // namespace ketwarp
