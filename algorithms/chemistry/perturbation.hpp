#pragma once

#include <span>
#include <vector>

#include <ketwarp/chemistry.hpp>

namespace ketwarp::detail {

// For each excitation, the energy's second derivative by its t at the reference, as Moller-Plesset theory has
// it: twice a difference of orbital energies. Newton's step from 0 with these gives the MP2 amplitudes. Empty
// unless all are clearly positive, as they are for Hartree-Fock orbitals.
[[nodiscard]] std::vector<double> excitation_curvatures(const PauliSum& hamiltonian,
                                                        const Reference& reference,
                                                        std::span<const Excitation> excitations);

}  // namespace ketwarp::detail
