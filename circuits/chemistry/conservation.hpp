// What a Hamiltonian conserves, read off its terms.
#pragma once

#include <optional>
#include <span>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/chemistry/spin.hpp"

namespace ketwarp::detail {

// Each leak is the size of a commutator, relative to the largest term that flips a qubit. Up to the first of
// these it is rounding. Up to the second it may be that of coefficients that were printed with few digits.
inline constexpr double kRoundingLeak = 1e-6;
inline constexpr double kLargestLeak = 2e-3;

[[nodiscard]] double number_leak(const PauliSum& hamiltonian, int qubits);
[[nodiscard]] double spin_leak(const PauliSum& hamiltonian, const SpinLayout& layout);
[[nodiscard]] double symmetry_leak(const PauliSum& hamiltonian, std::span<const int> qubit_symmetries);
// For a Hamiltonian that conserves the spin's z component.
[[nodiscard]] bool conserves_total_spin(const PauliSum& hamiltonian, const SpinLayout& layout);

// The order in which it conserves the spin's z component. If both serve, that in which it conserves the total
// spin too, or else the interleaved one.
[[nodiscard]] std::optional<SpinOrder> find_spin_order(const PauliSum& hamiltonian, int qubits);

}  // namespace ketwarp::detail
