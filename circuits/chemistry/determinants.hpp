// A determinant is the mask of its occupied qubits.
#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include <ketwarp/electrons.hpp>
#include <ketwarp/molecule.hpp>

#include "circuits/chemistry/spin.hpp"

namespace ketwarp::detail {

// From 1 to 8. In Molpro's numbering, a product of representations is the exclusive or of their numbers
// less 1.
[[nodiscard]] int symmetry_of(std::uint64_t occupied, std::span<const int> qubit_symmetries);

struct Parity {
  std::uint64_t qubits = 0;
  bool is_odd = false;
};
// A determinant has the sector's symmetry if it has each of these, of which there are at most three.
[[nodiscard]] std::vector<Parity> parities_of(const ElectronSector& sector);

[[nodiscard]] std::uint64_t qubits_of(const Determinant& determinant, const SpinLayout& layout);
[[nodiscard]] std::uint64_t mask_of(std::span<const int> qubits);

[[nodiscard]] double determinant_energy(std::span<const MaskedTerm> hamiltonian, std::uint64_t occupied);
// What the Hamiltonian takes the determinant to, by the qubits that differ.
[[nodiscard]] std::map<std::uint64_t, std::complex<double>> couplings_of(
    std::span<const MaskedTerm> hamiltonian, std::uint64_t occupied);

// The first orbitals, if all are those of their own mean field and in order of energy. Otherwise by descent
// from several starts, among determinants whose electrons are paired if the total spin is conserved. The
// sector must have electrons, and a spin if it has a spin order. Nothing, if none was found.
[[nodiscard]] std::optional<std::uint64_t> lowest_determinant(const PauliSum& hamiltonian,
                                                              const ElectronSector& sector);

}  // namespace ketwarp::detail
