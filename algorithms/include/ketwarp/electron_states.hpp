/// States of electrons, as a chemist's programs want them. A state has two qubits for each orbital, and is
/// not spread over ranks. Conventions are PySCF's.
#pragma once

#include <optional>

#include <ketwarp/array.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// Blocked, if the state has a definite number of each spin only in that order. Otherwise interleaved.
[[nodiscard]] SpinOrder guess_spin_order(const State& state);

/// Set fields by name: later releases add more.
struct DensityOptions {
  std::optional<SpinOrder> spin_order = {};  ///< By default, guess_spin_order() of the ket.
  bool by_spin = false;  ///< Adds a first axis: up and down; and up-up, up-down and down-down.
  bool two_body = true;
};

/// On the CPU, in complex128. The energy is core + sum h[p][q] one[q][p] + sum (pq|rs) two[p][q][r][s] / 2.
struct DensityMatrices {
  Array one;  ///< [p][q] is <a^(q) a(p)>.
  Array two;  ///< [p][q][r][s] is <a^(p) a^(r) a(s) a(q)>.
};

[[nodiscard]] DensityMatrices density_matrices(const State& state, const DensityOptions& options = {});
/// Between two states, on the ket's device.
[[nodiscard]] DensityMatrices density_matrices(const State& bra, const State& ket,
                                               const DensityOptions& options = {});

/// A row for each string of up electrons and a column for each of down ones, ascending as binary numbers.
struct CiVector {
  int orbitals = 0;
  int up = 0;
  int down = 0;
  Array coefficients = {};
};

/// On the CPU, in float64 if the state is held as real, and otherwise in complex128. Refuses a state that has
/// no definite number of each spin.
[[nodiscard]] CiVector to_ci(const State& state, std::optional<SpinOrder> order = {});
/// Its norm must be 1, but for rounding.
[[nodiscard]] State from_ci(const CiVector& vector, SpinOrder order = SpinOrder::interleaved,
                            const Options& options = {});

}  // namespace ketwarp
