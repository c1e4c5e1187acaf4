// Rules for indices of basis states that hold however a state is stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ketwarp/state.hpp>

namespace ketwarp::detail {

// Throws unless so many qubits have that basis state.
void check_index(std::uint64_t index, int qubits);
// Throws unless that qubit, which may be 1, has a bit in an index.
void require_in_index(int qubit);
// How many of the likeliest basis states there are to give. Throws if they do not fit the memory.
[[nodiscard]] std::size_t checked_count(std::size_t count, int qubits);
// How many outcomes the `chosen` qubits have. Throws unless they are distinct, and their probabilities fit
// the memory.
[[nodiscard]] std::size_t checked_outcomes(std::span<const int> chosen, int qubits);
// The impossible ones follow the others by index.
void fill_with_impossible(std::vector<BasisProbability>& states, std::size_t count);

}  // namespace ketwarp::detail
