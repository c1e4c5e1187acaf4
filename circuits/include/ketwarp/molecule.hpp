#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <ketwarp/hamiltonian.hpp>

namespace ketwarp {

/// Bit p is set where orbital p holds an electron of that spin.
struct Determinant {
  std::uint64_t up = 0;
  std::uint64_t down = 0;

  bool operator==(const Determinant&) const = default;
};

/// H = core_energy + sum h_pq a^(p) a(q) + sum (pq|rs) a^(p) a^(r) a(s) a(q) / 2, over spin orbitals.
/// The integrals are real, but the orbitals need not be: (pq|rs) may differ from (qp|rs).
struct Molecule {
  int orbitals = 0;
  /// Whether each spin has orbitals of its own. Then each table below is one block after another.
  bool unrestricted = false;
  double core_energy = 0;
  std::vector<double> one_body = {};  ///< [p][q]. The blocks are up and down.
  std::vector<double> two_body = {};  ///< [p][q][r][s]. The blocks are up-up, up-down and down-down.

  std::optional<int> electrons = {};
  std::optional<int> spin = {};      ///< Up electrons minus down ones.
  std::optional<int> symmetry = {};  ///< The state's irreducible representation, in Molpro's numbering.
  /// From 1 to 8 for each orbital, or empty. The blocks are up and down.
  std::vector<int> orbital_symmetries = {};
  /// As find_reference() gives it for those electrons and that spin, whatever its symmetry.
  std::optional<Determinant> reference = {};
};

/// The molecule on twice as many qubits as it has orbitals, of which it may have at most 32.
[[nodiscard]] Hamiltonian jordan_wigner(Molecule molecule, SpinOrder order = SpinOrder::interleaved);

}  // namespace ketwarp
