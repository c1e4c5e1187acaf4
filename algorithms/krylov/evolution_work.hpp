#pragma once

#include <cstdint>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/placement/cost_model.hpp"

namespace ketwarp::detail {

// Beside the state. A lower order would need steps without end.
inline constexpr int kFewestKrylovVectors = 7;

// Of `calls` of evolve(), which cover `time` together.
[[nodiscard]] double evolution_products(const PauliSum& hamiltonian, double time, std::uint64_t calls);
[[nodiscard]] Work evolution_work(const PauliSum& hamiltonian, double time, std::uint64_t calls);
// Throws if that is too long for a Hamiltonian of such a size and constant term.
void check_duration(double time, double size, double constant);

}  // namespace ketwarp::detail
