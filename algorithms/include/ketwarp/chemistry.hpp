/// Ansatz circuits, and checks of the states that they make. Electrons are mapped by Jordan-Wigner.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/electrons.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// The modes of Circuit::excitation.
struct Excitation {
  std::vector<int> from;
  std::vector<int> to;
  bool is_fermionic = true;  ///< Otherwise it moves the ones of qubits, with no string of Z between them.

  bool operator==(const Excitation&) const = default;
};

/// Such as "t_0_1_4_5", or "q_0_1_4_5" for one of qubits.
[[nodiscard]] std::string to_string(const Excitation& excitation);
/// Appends exp(t (T - T^)).
void append_excitation(Circuit& circuit, const Excitation& excitation, const Expression& t);

/// Those out of the reference that keep its sector: doubles, then singles, each in lexicographic order.
[[nodiscard]] std::vector<Excitation> singles_and_doubles(const Reference& reference);
/// The same between any modes, occupied or not, each in one direction.
[[nodiscard]] std::vector<Excitation> generalized_singles_and_doubles(const Reference& reference);
[[nodiscard]] Circuit hartree_fock(const Reference& reference);
/// hartree_fock(), then exp(t (T - T^)) for each of singles_and_doubles(). Each t is named by to_string().
[[nodiscard]] Circuit uccsd(const Reference& reference);

/// Those of coupled cluster, as PySCF has them: t1[i][a] and t2[i][j][a][b], over the occupied and the empty
/// orbitals in their order. There is one of each, or t1 for up and down and t2 for up-up, up-down and
/// down-down.
struct ClusterAmplitudes {
  std::vector<Array> singles;
  std::vector<Array> doubles;
};

/// As parameters of uccsd().
[[nodiscard]] std::vector<double> uccsd_parameters(const Reference& reference,
                                                   const ClusterAmplitudes& amplitudes);

/// The local unitary cluster Jastrow ansatz: hartree_fock(), then `layers` times U exp(i J) U^, then one more
/// U. Each U is a general rotation of the orbitals, the same for both spins, made of Givens rotations between
/// neighbours with the parameters theta_LAYER_K and phi_LAYER_K. J couples the two spins of orbital p by
/// opposite_LAYER_P, and equal spins of orbitals p and p + 1 by same_LAYER_P.
[[nodiscard]] Circuit lucj(const Reference& reference, int layers);

/// uccsd() and its parts from qubits 0 to `electrons - 1`, with the spins interleaved. These see no
/// Hamiltonian, so they suit only one whose orbitals are in order of energy; find_reference() suits any.
[[nodiscard]] std::vector<Excitation> singles_and_doubles(int qubits, int electrons);
[[nodiscard]] Circuit hartree_fock(int qubits, int electrons);
[[nodiscard]] Circuit uccsd(int qubits, int electrons);

/// `layers` times ry and rz on each qubit and a ladder of cx, then ry and rz once more.
[[nodiscard]] Circuit hardware_efficient(int qubits, int layers);

/// For each excitation, the derivative of the energy by t at 0, if exp(t (T - T^)) were applied to `state`.
/// All come from one product of `hamiltonian` with the state, in two further vectors.
[[nodiscard]] std::vector<double> excitation_gradients(const State& state, const PauliSum& hamiltonian,
                                                       std::span<const Excitation> pool);

/// The standard deviation of the energy, which is 0 for an eigenstate. Takes two further vectors.
[[nodiscard]] double energy_spread(const State& state, const PauliSum& hamiltonian);
/// A warning, if a search from `reference` ended with so large an energy_spread().
[[nodiscard]] std::optional<std::string> check_eigenstate(double spread, const Reference& reference);

struct ElectronReport {
  double electrons = 0;
  std::optional<double> spin_z = {};        ///< Both need two qubits an orbital.
  std::optional<double> spin_squared = {};  ///< Unknown over unrestricted orbitals.
  /// The states to compare this one with: the sector, narrowed to its total spin if that is pure.
  ElectronSector peers = {};
  std::vector<std::string> warnings = {};  ///< If it lies outside the sector, or is of mixed spin.
};

/// Exact expectation values in the circuit's final state. Of `use`, only the noise counts.
[[nodiscard]] ElectronReport measure_electrons(const Circuit& circuit, std::span<const double> parameters,
                                               const ElectronSector& sector, const Options& options = {},
                                               const EvaluationOptions& use = {});
/// A warning, if the circuit conserves spin only in the other order than the Hamiltonian's. Runs the circuit
/// once, and only for a Hamiltonian of electrons.
[[nodiscard]] std::optional<std::string> check_spin_order(const Circuit& circuit,
                                                          const Hamiltonian& hamiltonian,
                                                          const Options& options = {});

}  // namespace ketwarp
