#include <cmath>

#include <fmt/core.h>

#include <ketwarp/electrons.hpp>

#include "circuits/chemistry/determinants.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// The norm of what the Hamiltonian takes out of the determinant.
double energy_spread(const PauliSum& hamiltonian, std::uint64_t occupied) {
  double norm = 0;
  for (const auto& [flips, coupling] : couplings_of(hamiltonian.masks(), occupied))
    norm = std::hypot(norm, std::abs(coupling));
  return norm;
}

// A molecule's own reference serves wherever it lies in the sector.
std::optional<std::uint64_t> lowest_in(const Hamiltonian& hamiltonian, const ElectronSector& sector) {
  if (hamiltonian.molecule && hamiltonian.molecule->reference) {
    const SpinLayout layout = {sector.qubits, hamiltonian.spin_order};
    const std::uint64_t own = qubits_of(*hamiltonian.molecule->reference, layout);
    if (std::popcount(own) == sector.electrons && layout.spin_of(own) == sector.spin &&
        (!sector.symmetry || symmetry_of(own, sector.qubit_symmetries) == sector.symmetry)) {
      return own;
    }
  }
  return lowest_determinant(hamiltonian.sum, sector);
}

std::vector<std::optional<int>> spins_to_try(const ElectronSector& sector, bool is_any) {
  if (sector.spin || !sector.spin_order) return {sector.spin};
  const int electrons = *sector.electrons;
  std::vector<std::optional<int>> spins = {electrons % 2};
  for (int spin = electrons % 2; is_any && spin <= electrons; spin += 2)
    spins.insert(spins.end(), {spin, -spin});
  return spins;
}

std::uint64_t search(const Hamiltonian& hamiltonian, ElectronSector sector, bool is_any_spin) {
  const std::vector<MaskedTerm> terms = hamiltonian.sum.masks();
  const double tie = 1e-10 * expectation_sensitivity(hamiltonian.sum);
  std::optional<std::uint64_t> best;
  for (const std::optional<int> spin : spins_to_try(sector, is_any_spin)) {
    sector.spin = spin;
    const std::optional found = lowest_in(hamiltonian, sector);
    if (found && (!best || determinant_energy(terms, *found) < determinant_energy(terms, *best) - tie))
      best = found;
  }
  if (best) return *best;
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("no determinant with as many pairs as its spin allows has {}; name the occupied qubits "
                  "with --reference, or drop ISYM with --symmetry any",
                  to_string(sector)));
}

}  // namespace

Reference find_reference(const Hamiltonian& hamiltonian, const SectorRequest& request) {
  Reference reference = {.sector = choose_sector(hamiltonian, request)};
  ElectronSector& sector = reference.sector;
  if (!sector.electrons) {
    throw Error(ErrorKind::invalid_input,
                "a reference needs the number of electrons, which only an FCIDUMP gives");
  }
  const std::uint64_t occupied =
      request.occupied ? mask_of(*request.occupied) : search(hamiltonian, sector, request.spin == kAny);
  if (sector.spin_order) sector.spin = SpinLayout{sector.qubits, *sector.spin_order}.spin_of(occupied);
  for (std::uint64_t rest = occupied; rest != 0; rest &= rest - 1)
    reference.occupied.push_back(std::countr_zero(rest));
  reference.energy = determinant_energy(hamiltonian.sum.masks(), occupied);
  reference.energy_spread = energy_spread(hamiltonian.sum, occupied);
  reference.energy_unit = energy_unit(hamiltonian.sum);
  if (sector.symmetry) {
    ElectronSector wider = sector;
    wider.symmetry.reset();
    reference.needs_symmetry = lowest_in(hamiltonian, wider) != occupied;
  }
  return reference;
}

}  // namespace ketwarp
