#include "circuits/chemistry/determinants.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <utility>

namespace ketwarp::detail {
namespace {

constexpr int kStarts = 24;

// What a move exchanges with another of its group: one qubit, or an orbital's two.
using Place = std::vector<int>;
using Group = std::vector<Place>;

std::uint64_t exchanged(std::uint64_t occupied, const Place& a, const Place& b) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    if ((((occupied >> a[k]) ^ (occupied >> b[k])) & 1) != 0) occupied ^= bit(a[k]) | bit(b[k]);
  }
  return occupied;
}

Group places_of(std::uint64_t qubits) {
  Group group;
  for (; qubits != 0; qubits &= qubits - 1) group.push_back({std::countr_zero(qubits)});
  return group;
}

std::vector<Group> groups_of(const ElectronSector& sector) {
  if (!sector.spin_order) return {places_of(bits_below(sector.qubits))};
  const SpinLayout layout = {sector.qubits, *sector.spin_order};
  if (!sector.conserves_total_spin) return {places_of(layout.up_qubits()), places_of(layout.down_qubits())};
  Group orbitals;
  for (int p = 0; p < layout.orbitals(); ++p) orbitals.push_back({layout.qubit(p, 0), layout.qubit(p, 1)});
  return {orbitals};
}

std::optional<std::uint64_t> first_of(std::uint64_t qubits, int count) {
  if (count < 0 || count > std::popcount(qubits)) return std::nullopt;
  std::uint64_t rest = qubits;
  for (; count > 0; --count) rest &= rest - 1;
  return qubits ^ rest;
}

// The orbitals filled in the order in which they are listed.
std::optional<std::uint64_t> filled_in_order(const ElectronSector& sector) {
  if (!sector.spin_order) return first_of(bits_below(sector.qubits), *sector.electrons);
  const SpinLayout layout = {sector.qubits, *sector.spin_order};
  const std::int64_t twice_up = std::int64_t{*sector.electrons} + *sector.spin;
  if (twice_up % 2 != 0) return std::nullopt;
  const std::optional up = first_of(layout.up_qubits(), static_cast<int>(twice_up / 2));
  const std::optional down =
      first_of(layout.down_qubits(), static_cast<int>(*sector.electrons - (twice_up / 2)));
  return up && down ? std::optional(*up | *down) : std::nullopt;
}

// Whether the orbitals are those of a closed-shell mean field of this determinant, in order of energy: no
// single excitation couples to it, and each orbital's energy is at least that of the one before.
bool is_own_mean_field(const PauliSum& hamiltonian, const ElectronSector& sector, std::uint64_t occupied) {
  if (!sector.conserves_total_spin || sector.spin != 0) return false;
  const double slack = 1e-3 * energy_unit(hamiltonian);
  const std::vector<MaskedTerm> terms = hamiltonian.masks();
  for (const auto& [flips, coupling] : couplings_of(terms, occupied)) {
    if (std::popcount(flips) == 2 && std::abs(coupling) > slack) return false;
  }
  const SpinLayout layout = {sector.qubits, *sector.spin_order};
  double before = -HUGE_VAL;
  for (int orbital = 0; orbital < layout.orbitals(); ++orbital) {
    const std::uint64_t mode = bit(layout.qubit(orbital, 0));
    const double energy =
        determinant_energy(terms, occupied | mode) - determinant_energy(terms, occupied & ~mode);
    if (energy < std::exchange(before, energy) - slack) return false;
  }
  return true;
}

class DeterminantSearch {
 public:
  DeterminantSearch(const PauliSum& hamiltonian, const ElectronSector& sector)
      : sector_(sector), groups_(groups_of(sector)) {
    for (const MaskedTerm& term : hamiltonian.masks()) {
      if (term.x != 0 || term.z == 0) continue;
      diagonal_.push_back(term);
      tie_ += 1e-10 * std::abs(term.coefficient);
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> run(std::uint64_t start) const {
    Candidate best = descend(judge(start));
    std::mt19937_64 engine(0);
    for (int attempt = 1; attempt < kStarts; ++attempt) {
      for (const Group& group : groups_) {
        for (std::size_t i = 1; i < group.size(); ++i)
          start = exchanged(start, group[i], group[engine() % (i + 1)]);
      }
      if (const Candidate found = descend(judge(start)); is_better(found, best)) best = found;
    }
    return best.has_symmetry ? std::optional(best.occupied) : std::nullopt;
  }

 private:
  struct Candidate {
    std::uint64_t occupied;
    double energy;
    bool has_symmetry;
  };

  [[nodiscard]] Candidate judge(std::uint64_t occupied) const {
    return {occupied, determinant_energy(diagonal_, occupied),
            !sector_.symmetry || symmetry_of(occupied, sector_.qubit_symmetries) == *sector_.symmetry};
  }

  // Rounding must not decide between degenerate orbitals.
  [[nodiscard]] bool is_better(const Candidate& a, const Candidate& b) const {
    return a.has_symmetry != b.has_symmetry ? a.has_symmetry : a.energy < b.energy - tie_;
  }

  [[nodiscard]] Candidate descend(Candidate best) const {
    for (std::uint64_t here = ~best.occupied; here != best.occupied;) {
      here = best.occupied;
      for (const Group& group : groups_) {
        for (std::size_t i = 0; i < group.size(); ++i) {
          for (std::size_t k = 0; k < i; ++k) {
            const std::uint64_t moved = exchanged(here, group[i], group[k]);
            if (moved == here) continue;
            if (const Candidate next = judge(moved); is_better(next, best)) best = next;
          }
        }
      }
    }
    return best;
  }

  const ElectronSector& sector_;
  std::vector<Group> groups_;
  std::vector<MaskedTerm> diagonal_;
  double tie_ = 0;
};

}  // namespace

int symmetry_of(std::uint64_t occupied, std::span<const int> qubit_symmetries) {
  int product = 0;
  for (std::size_t qubit = 0; qubit < qubit_symmetries.size(); ++qubit) {
    if (((occupied >> qubit) & 1) != 0) product ^= qubit_symmetries[qubit] - 1;
  }
  return product + 1;
}

std::vector<Parity> parities_of(const ElectronSector& sector) {
  std::vector<Parity> parities;
  for (int generator = 1; sector.symmetry && generator < 8; generator *= 2) {
    Parity parity = {.is_odd = ((*sector.symmetry - 1) & generator) != 0};
    for (int qubit = 0; qubit < std::ssize(sector.qubit_symmetries); ++qubit) {
      if (((sector.qubit_symmetries[qubit] - 1) & generator) != 0) parity.qubits |= bit(qubit);
    }
    if (parity.qubits != 0) parities.push_back(parity);
  }
  return parities;
}

std::uint64_t qubits_of(const Determinant& determinant, const SpinLayout& layout) {
  std::uint64_t occupied = 0;
  for (int orbital = 0; orbital < layout.orbitals(); ++orbital) {
    occupied |= ((determinant.up >> orbital) & 1) << layout.qubit(orbital, 0);
    occupied |= ((determinant.down >> orbital) & 1) << layout.qubit(orbital, 1);
  }
  return occupied;
}

std::uint64_t mask_of(std::span<const int> qubits) {
  std::uint64_t mask = 0;
  for (const int qubit : qubits) mask |= bit(qubit);
  return mask;
}

double determinant_energy(std::span<const MaskedTerm> hamiltonian, std::uint64_t occupied) {
  double energy = 0;
  for (const MaskedTerm& term : hamiltonian) {
    if (term.x == 0) energy += (1 - (2 * (std::popcount(term.z & occupied) & 1))) * term.coefficient;
  }
  return energy;
}

std::map<std::uint64_t, std::complex<double>> couplings_of(std::span<const MaskedTerm> hamiltonian,
                                                           std::uint64_t occupied) {
  constexpr std::array<std::complex<double>, 4> kPowersOfI = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  std::map<std::uint64_t, std::complex<double>> couplings;
  for (const MaskedTerm& term : hamiltonian) {
    const int power = std::popcount(term.x & term.z) + (2 * std::popcount(term.z & occupied));
    if (term.x != 0) couplings[term.x] += term.coefficient * kPowersOfI[power % 4];
  }
  return couplings;
}

std::optional<std::uint64_t> lowest_determinant(const PauliSum& hamiltonian, const ElectronSector& sector) {
  const std::optional start = filled_in_order(sector);
  // Where a bond is stretched, another determinant of those orbitals may lie lower, but is a worse start.
  if (start && sector.symmetry.value_or(1) == 1 && is_own_mean_field(hamiltonian, sector, *start))
    return start;
  return start ? DeterminantSearch(hamiltonian, sector).run(*start) : std::nullopt;
}

}  // namespace ketwarp::detail
