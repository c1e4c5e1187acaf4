#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/electrons.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// Set fields by name: later releases add more.
struct LanczosOptions {
  int count = 1;   ///< How many of the lowest eigenvalues; a degenerate one counts as often as it occurs.
  int qubits = 0;  ///< If more than the Hamiltonian acts on.
  /// Keeps to basis states with exactly so many ones. H must conserve that number.
  std::optional<int> electrons = {};
  /// On |H v - E v|, relative to the sum of the magnitudes of H's coefficients, its constant aside.
  /// By default 1e-10, or 1e-5 in single precision.
  std::optional<double> tolerance = {};
  std::uint64_t max_products = 20000;  ///< With H, for each eigenvalue.
  std::uint64_t seed = 0;              ///< Of the starting vectors.
  /// From choose_sector(), in place of `qubits` and `electrons`.
  std::optional<ElectronSector> sector = {};
};

struct Eigenstate {
  double energy = 0;
  double residual = 0;  ///< |H v - E v|, measured: an eigenvalue lies at most this far from `energy`.
  bool converged = false;
  std::uint64_t products = 0;
  State state;
  std::optional<double> spin_squared = {};  ///< Measured, if H conserves it.
};

/// The lowest eigenstates of `hamiltonian`, ascending, found on the device: by Davidson's method in the
/// sectors of a Hamiltonian that conserves the number of ones, and otherwise by restarted Lanczos iteration.
[[nodiscard]] std::vector<Eigenstate> lowest_eigenstates(const PauliSum& hamiltonian,
                                                         const LanczosOptions& lanczos = {},
                                                         const Options& options = {});

struct ExactResult {
  std::vector<Eigenstate> levels;  ///< Ascending.
  ElectronSector sector;           ///< In which they were sought.
  bool converged = false;          ///< All of them.
  std::vector<std::string> warnings;
};

/// As `ketwarp exact`: the same among the states that the Hamiltonian's file and `request` mean. `lanczos`
/// names no sector of its own.
[[nodiscard]] ExactResult exact(const Hamiltonian& hamiltonian, const SectorRequest& request = {},
                                LanczosOptions lanczos = {}, const Options& options = {});

}  // namespace ketwarp
