// The benchmark circuits, built through the public API from a fixed seed.
#pragma once

#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::bench {

// As many layers as qubits, each of random two-qubit unitaries on a random pairing.
[[nodiscard]] Circuit quantum_volume(int qubits);
// With its final swaps.
[[nodiscard]] Circuit fourier_transform(int qubits);
// Depth 4 on a random cubic graph; `qubits` must be even.
[[nodiscard]] Circuit qaoa(int qubits);

struct Ansatz {
  Circuit circuit;
  std::vector<double> parameters;  // one for each rotation
};

// Layers of ry and rz on every qubit, each followed by so many cx that walk up the chain and start again.
[[nodiscard]] Ansatz hardware_efficient(int qubits, const std::vector<int>& cx_per_layer);

// Sum of Z Z on neighbours and X on every qubit.
[[nodiscard]] PauliSum ising_chain(int qubits);

}  // namespace ketwarp::bench
