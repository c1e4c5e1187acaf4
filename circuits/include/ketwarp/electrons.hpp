/// Which states of a Hamiltonian are meant: how many electrons, of what spin and symmetry. An electron is a
/// qubit that is 1, as under the Jordan-Wigner mapping.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/hamiltonian.hpp>

namespace ketwarp {

/// In a SectorRequest, drops what the Hamiltonian's file says.
inline constexpr int kAny = std::numeric_limits<int>::min();

/// What is not set comes from the Hamiltonian's file. Other electrons drop the file's spin, and other
/// electrons or another spin drop its symmetry. Set fields by name: later releases add more.
struct SectorRequest {
  std::optional<int> electrons = {};
  std::optional<int> spin = {};             ///< Up electrons minus down ones.
  std::optional<double> spin_squared = {};  ///< s (s + 1).
  std::optional<int> symmetry = {};         ///< From 1 to 8, as an FCIDUMP's ISYM.
  /// For a Pauli sum. By default it is the order in which the sum conserves both spins.
  std::optional<SpinOrder> spin_order = {};
  /// The qubits of the reference determinant, which settle its electrons, spin and symmetry.
  std::optional<std::vector<int>> occupied = {};
  int qubits = 0;  ///< If more than the Hamiltonian acts on.
};

/// The states with these quantum numbers, all of which the Hamiltonian conserves. One that is not set is
/// free.
struct ElectronSector {
  int qubits = 0;
  std::optional<int> electrons = {};
  std::optional<int> spin = {};
  std::optional<double> spin_squared = {};
  std::optional<int> symmetry = {};

  std::optional<SpinOrder> spin_order = {};  ///< Set if the Hamiltonian conserves the spin's z component.
  bool conserves_total_spin = false;
  bool is_unrestricted = false;  ///< Each spin has orbitals of its own, so that spin_squared() means nothing.
  std::vector<int> qubit_symmetries = {};  ///< From 1 to 8; empty unless they tell states apart.
  std::vector<std::string> warnings = {};
};

/// Refuses a quantum number that the Hamiltonian does not conserve, or that no state has.
[[nodiscard]] ElectronSector choose_sector(const Hamiltonian& hamiltonian, const SectorRequest& request = {});
/// How many independent states it has.
[[nodiscard]] double dimension(const ElectronSector& sector);
/// Such as "4 electrons, spin 0 and symmetry 1"; empty if all are free.
[[nodiscard]] std::string to_string(const ElectronSector& sector);

/// The determinant from which UCCSD and ADAPT-VQE start.
struct Reference {
  ElectronSector sector;      ///< With the determinant's own spin.
  std::vector<int> occupied;  ///< Qubits, ascending.
  double energy = 0;
  double energy_spread = 0;  ///< The standard deviation, which is 0 for an eigenstate.
  double energy_unit = 1;    ///< That of the Hamiltonian.
  /// Whether a determinant of another symmetry may lie lower, so that excitations must keep to this one's.
  bool needs_symmetry = false;
};

/// The first orbitals, if they are a closed-shell mean field's and in order of energy. Otherwise the lowest
/// determinant that a search finds in the sector, with as many electrons paired as the spin allows. Without a
/// spin from the request or the file it has the least; with kAny, whichever is lowest.
[[nodiscard]] Reference find_reference(const Hamiltonian& hamiltonian, const SectorRequest& request = {});

[[nodiscard]] PauliSum electron_number(int qubits);
[[nodiscard]] PauliSum spin_z(int qubits, SpinOrder order = SpinOrder::interleaved);
/// Its eigenvalues are s (s + 1). `qubits` must be even.
[[nodiscard]] PauliSum spin_squared(int qubits, SpinOrder order = SpinOrder::interleaved);

/// The nearest value of the form s (s + 1), if `spin_squared` is within `slack` of it. For a known number of
/// electrons, s is whole or half as that number is even or odd.
[[nodiscard]] std::optional<double> pure_spin_squared(double spin_squared, std::optional<int> electrons,
                                                      double slack);

}  // namespace ketwarp
