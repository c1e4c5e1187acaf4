/// Ansatz circuits, and observables of electrons. Qubit 2p is orbital p with spin up and 2p + 1 with spin
/// down, under the Jordan-Wigner mapping.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// The modes of Circuit::excitation.
struct Excitation {
  std::vector<int> from;
  std::vector<int> to;

  bool operator==(const Excitation&) const = default;
};

/// Such as "t_0_1_4_5".
[[nodiscard]] std::string to_string(const Excitation& excitation);

/// Those that keep the spin's z component, out of qubits 0 to `electrons - 1`: doubles, then singles, each in
/// lexicographic order.
[[nodiscard]] std::vector<Excitation> singles_and_doubles(int qubits, int electrons);

/// Occupies qubits 0 to `electrons - 1`.
[[nodiscard]] Circuit hartree_fock(int qubits, int electrons);
/// hartree_fock(), then exp(t (T - T^)) for each of singles_and_doubles(). Each t is named by to_string().
[[nodiscard]] Circuit uccsd(int qubits, int electrons);
/// `layers` times ry and rz on each qubit and a ladder of cx, then ry and rz once more.
[[nodiscard]] Circuit hardware_efficient(int qubits, int layers);

/// For each excitation, the derivative of the energy by t at 0, if exp(t (T - T^)) were applied to `state`.
/// All come from one product of `hamiltonian` with the state, in two further vectors.
[[nodiscard]] std::vector<double> excitation_gradients(const State& state, const PauliSum& hamiltonian,
                                                       std::span<const Excitation> pool);

[[nodiscard]] PauliSum electron_number(int qubits);
[[nodiscard]] PauliSum spin_z(int qubits);
/// Its eigenvalues are s (s + 1). `qubits` must be even.
[[nodiscard]] PauliSum spin_squared(int qubits);

}  // namespace ketwarp
