// The benchmark circuits, built through the public API from a seed.
#pragma once

#include <cstdint>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/graph.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::bench {

inline constexpr std::uint64_t kStandardSeed = 7;

// As many layers as qubits, each of random two-qubit unitaries on a random pairing.
[[nodiscard]] Circuit quantum_volume(int qubits, std::uint64_t seed = kStandardSeed);
// The same kind of circuit as a transpiler writes it: three times u on both qubits, and cx.
[[nodiscard]] Circuit quantum_volume_in_cx(int qubits, std::uint64_t seed = kStandardSeed);
// With its final swaps.
[[nodiscard]] Circuit fourier_transform(int qubits);
// `vertices` must be even.
[[nodiscard]] Graph cubic_graph(int vertices, std::uint64_t seed = kStandardSeed);
// Depth 4 on that graph.
[[nodiscard]] Circuit qaoa(int qubits, std::uint64_t seed = kStandardSeed);
// 20 layers of Toffoli gates on random triples, with h or t on one qubit of each.
[[nodiscard]] Circuit toffoli_network(int qubits, std::uint64_t seed = kStandardSeed);
// Six Trotter steps of rxx, ryy and rzz on a grid of four rows, from alternating spins.
[[nodiscard]] Circuit heisenberg_grid(int qubits);
// Sixteen cycles of random one-qubit gates and fSim gates on a grid of five rows.
[[nodiscard]] Circuit fsim_grid(int qubits, std::uint64_t seed = kStandardSeed);
// Takes |0...0> to a state in which no amplitude is zero.
[[nodiscard]] Circuit dense_start(int qubits);

struct Ansatz {
  Circuit circuit;
  std::vector<double> parameters;  // one for each rotation
};

// Layers of ry and rz on every qubit, each followed by so many cx that walk up the chain and start again.
[[nodiscard]] Ansatz hardware_efficient(int qubits, const std::vector<int>& cx_per_layer,
                                        std::uint64_t seed = kStandardSeed);

// Sum of Z Z on neighbours and X on every qubit.
[[nodiscard]] PauliSum ising_chain(int qubits);

}  // namespace ketwarp::bench
