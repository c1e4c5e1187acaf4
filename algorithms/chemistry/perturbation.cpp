#include "algorithms/chemistry/perturbation.hpp"

#include <algorithm>

#include "circuits/chemistry/determinants.hpp"

namespace ketwarp::detail {

std::vector<double> excitation_curvatures(const PauliSum& hamiltonian, const Reference& reference,
                                          std::span<const Excitation> excitations) {
  constexpr double kSmallestGap = 0.01;
  const std::vector<MaskedTerm> terms = hamiltonian.masks();
  const std::uint64_t occupied = mask_of(reference.occupied);
  // What it costs to fill or to empty each spin orbital alone.
  std::vector<double> costs(reference.sector.qubits);
  for (int qubit = 0; qubit < reference.sector.qubits; ++qubit)
    costs[qubit] = determinant_energy(terms, occupied ^ bit(qubit)) - reference.energy;
  std::vector<double> curvatures;
  for (const Excitation& excitation : excitations) {
    double gap = 0;
    for (const int qubit : positions_in(mask_of(excitation.from) | mask_of(excitation.to)))
      gap += costs[qubit];
    if (!(gap > kSmallestGap * reference.energy_unit)) return {};
    curvatures.push_back(2 * gap);
  }
  return curvatures;
}

}  // namespace ketwarp::detail
