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

}  // namespace ketwarp::detail
