// Settles a sector from what the caller asks, what the file says and what the Hamiltonian conserves.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/electrons.hpp>

#include "circuits/chemistry/conservation.hpp"
#include "circuits/chemistry/determinants.hpp"
#include "circuits/chemistry/mappings.hpp"
#include "circuits/text/characters.hpp"
#include "linalg/runtime/refuse.hpp"

namespace ketwarp {
namespace {

using namespace detail;

std::optional<int> settle(std::optional<int> asked, std::optional<int> otherwise) {
  if (asked == kAny) return std::nullopt;
  return asked ? asked : otherwise;
}

class SectorChooser {
 public:
  SectorChooser(const Hamiltonian& hamiltonian, const SectorRequest& request)
      : hamiltonian_(hamiltonian), molecule_(hamiltonian.molecule.get()), request_(request) {
    const int own = std::max(hamiltonian.qubits, hamiltonian.sum.qubits());
    sector_.qubits = molecule_ != nullptr ? own : std::max(own, request.qubits);
  }

  ElectronSector run() {
    if (sector_.qubits > kMaxSpinOrbitals) {
      const auto is_free = [](std::optional<int> asked) { return asked.value_or(kAny) == kAny; };
      if (is_free(request_.electrons) && is_free(request_.spin) && is_free(request_.symmetry) &&
          !request_.spin_squared && !request_.occupied && !hamiltonian_.electrons)
        return sector_;
      throw Error(ErrorKind::unsupported,
                  fmt::format("a Hamiltonian of electrons has at most {} qubits, not {}", kMaxSpinOrbitals,
                              sector_.qubits));
    }
    find_spins();
    if (molecule_ != nullptr) find_symmetries();
    if (request_.occupied) {
      take_from_occupied(*request_.occupied);
    } else {
      choose_electrons();
      choose_spin();
      choose_symmetry();
    }
    choose_spin_squared();
    if (molecule_ == nullptr) check_conservation();
    if (dimension(sector_) == 0)
      refuse(fmt::format("no state of {} has {}", counted(sector_.qubits, "qubit"), to_string(sector_)));
    return sector_;
  }

 private:
  [[nodiscard]] SpinLayout layout() const { return {sector_.qubits, *sector_.spin_order}; }

  void find_spins() {
    const PauliSum& sum = hamiltonian_.sum;
    if (molecule_ != nullptr) {
      if (request_.spin_order.value_or(hamiltonian_.spin_order) != hamiltonian_.spin_order) {
        refuse(fmt::format("the molecule was mapped in the {} spin order; choose the order when reading it",
                           name_of(hamiltonian_.spin_order)));
      }
      sector_.spin_order = hamiltonian_.spin_order;
      sector_.is_unrestricted = molecule_->unrestricted;
    } else if (!request_.spin_order) {
      sector_.spin_order = find_spin_order(sum, sector_.qubits);
    } else if (spin_leak(sum, {sector_.qubits, *request_.spin_order}) <= kLargestLeak) {
      sector_.spin_order = request_.spin_order;
    } else {
      const std::optional found = find_spin_order(sum, sector_.qubits);
      refuse(fmt::format("the Hamiltonian does not conserve spin in the {} order, {}",
                         name_of(*request_.spin_order),
                         found ? fmt::format("but in the {} one", name_of(*found)) : "nor in the other"));
    }
    if (!sector_.spin_order) return;
    sector_.conserves_total_spin =
        (molecule_ != nullptr && !molecule_->unrestricted) || conserves_total_spin(sum, layout());
  }

  // Labels that the integrals do not bear out are those of some other group, and tell nothing here.
  void find_symmetries() {
    const std::vector<int>& labels = molecule_->orbital_symmetries;
    if (std::ranges::all_of(labels, [](int label) { return label == 1; })) return;
    std::vector<int> symmetries(sector_.qubits);
    for (int spin = 0; spin < 2; ++spin) {
      for (int p = 0; p < molecule_->orbitals; ++p)
        symmetries[layout().qubit(p, spin)] =
            labels[p + (molecule_->unrestricted ? spin * molecule_->orbitals : 0)];
    }
    if (symmetry_leak(hamiltonian_.sum, symmetries) <= kLargestLeak) sector_.qubit_symmetries = symmetries;
  }

  void take_from_occupied(const std::vector<int>& qubits) {
    for (const int qubit : qubits) {
      if (qubit >= 0 && qubit < sector_.qubits && std::ranges::count(qubits, qubit) == 1) continue;
      refuse(fmt::format("the reference must name different qubits from 0 to {}, so not {}",
                         sector_.qubits - 1, qubit));
    }
    const std::uint64_t occupied = mask_of(qubits);
    sector_.electrons = std::popcount(occupied);
    if (sector_.spin_order) sector_.spin = layout().spin_of(occupied);
    if (!sector_.qubit_symmetries.empty()) sector_.symmetry = symmetry_of(occupied, sector_.qubit_symmetries);
    if (settle(request_.electrons, sector_.electrons).value_or(*sector_.electrons) != sector_.electrons ||
        (settle(request_.spin, {}) && request_.spin != sector_.spin) ||
        (settle(request_.symmetry, {}) && request_.symmetry != sector_.symmetry.value_or(1))) {
      refuse(fmt::format("the reference has {}, which is not what was asked for", to_string(sector_)));
    }
  }

  void choose_electrons() {
    sector_.electrons = settle(request_.electrons, hamiltonian_.electrons);
    if (sector_.electrons && (*sector_.electrons < 0 || *sector_.electrons > sector_.qubits))
      refuse(fmt::format("{} qubits cannot hold {} electrons", sector_.qubits, *sector_.electrons));
    is_state_of_file_ = molecule_ != nullptr && sector_.electrons == molecule_->electrons;
  }

  void choose_spin() {
    std::optional<int> of_file = is_state_of_file_ ? molecule_->spin : std::nullopt;
    if (!request_.spin && of_file == 0 && sector_.electrons.value_or(0) % 2 != 0) {
      // Some programs write MS2=0 whatever the electrons are.
      of_file = 1;
      sector_.warnings.push_back(
          fmt::format("MS2=0 is impossible for {}, so the spin is taken to be 1; --spin sets another",
                      counted(*sector_.electrons, "electron")));
    }
    sector_.spin = settle(request_.spin, of_file);
    is_state_of_file_ = is_state_of_file_ && sector_.spin == of_file;
    if (!sector_.spin) return;
    if (!sector_.spin_order)
      refuse("a spin cannot be chosen: the Hamiltonian does not conserve it in either spin order");
    if (std::abs(*sector_.spin) > sector_.qubits || dimension(sector_) == 0) {
      refuse(fmt::format("no state of {} has {}; the spin (MS2, or --spin) is up electrons minus down ones",
                         counted(sector_.qubits, "qubit"), to_string(sector_)));
    }
  }

  void choose_symmetry() {
    const std::optional symmetry =
        settle(request_.symmetry, is_state_of_file_ ? molecule_->symmetry : std::nullopt);
    if (!symmetry || (symmetry == 1 && sector_.qubit_symmetries.empty())) return;
    if (!sector_.qubit_symmetries.empty() && *symmetry >= 1 && *symmetry <= 8) sector_.symmetry = symmetry;
    if (!sector_.symmetry || dimension(sector_) == 0) {
      refuse(fmt::format(
          "no state has the symmetry ISYM={}, as far as ORBSYM tells in Molpro's numbering from 1 to 8 "
          "and the integrals bear out; --symmetry any drops it",
          *symmetry));
    }
    if (request_.symmetry || symmetry != 1 || !molecule_->reference) return;
    const int lowest = symmetry_of(qubits_of(*molecule_->reference, layout()), sector_.qubit_symmetries);
    if (lowest == 1) return;
    sector_.warnings.push_back(
        fmt::format("ISYM=1 was kept to, but some programs always write that, and the lowest determinant has "
                    "symmetry {}; "
                    "choose with --symmetry {}, 1 or any",
                    lowest, lowest));
  }

  void choose_spin_squared() {
    if (!request_.spin_squared) return;
    if (!sector_.conserves_total_spin) {
      refuse(molecule_ != nullptr ? "the total spin cannot be chosen: an unrestricted FCIDUMP lacks the "
                                    "overlaps of the two spins' orbitals"
                                  : "the total spin cannot be chosen: the Hamiltonian does not conserve it");
    }
    sector_.spin_squared = pure_spin_squared(*request_.spin_squared, std::nullopt, 1e-6);
    if (!sector_.spin_squared) {
      refuse(fmt::format("the square of a spin is s (s + 1), such as 0, 0.75 or 2, and never {}",
                         *request_.spin_squared));
    }
  }

  void check_conservation() {
    if (!sector_.electrons && !sector_.spin) return;
    if (const std::optional mapping = find_other_mapping(hamiltonian_.sum, sector_.qubits)) {
      refuse(
          fmt::format("the Hamiltonian conserves electrons under the {} mapping, so its ones are not its "
                      "electrons; leave their number out, or map by Jordan-Wigner",
                      *mapping));
    }
    double leak = sector_.electrons ? number_leak(hamiltonian_.sum, sector_.qubits) : 0;
    if (!(leak <= kLargestLeak)) {
      refuse(
          "the Hamiltonian does not conserve the number of ones, so they are not its electrons; for a "
          "Bravyi-Kitaev, parity or tapered mapping, leave the number of electrons out, or map by "
          "Jordan-Wigner");
    }
    if (sector_.spin) leak = std::max(leak, spin_leak(hamiltonian_.sum, layout()));
    if (leak <= kRoundingLeak) return;
    sector_.warnings.push_back(
        fmt::format("the Hamiltonian conserves electrons and spin only to {:.0e} of its terms, as rounded "
                    "coefficients would; "
                    "the rest was left out",
                    leak));
  }

  const Hamiltonian& hamiltonian_;
  const Molecule* molecule_;
  const SectorRequest& request_;
  ElectronSector sector_;
  bool is_state_of_file_ = false;
};

}  // namespace

ElectronSector choose_sector(const Hamiltonian& hamiltonian, const SectorRequest& request) {
  return SectorChooser(hamiltonian, request).run();
}

std::string to_string(const ElectronSector& sector) {
  std::vector<std::string> parts;
  if (sector.electrons) parts.push_back(counted(*sector.electrons, "electron"));
  if (sector.spin) parts.push_back(fmt::format("spin {}", *sector.spin));
  if (sector.spin_squared) parts.push_back(fmt::format("S^2 {}", *sector.spin_squared));
  if (sector.symmetry) parts.push_back(fmt::format("symmetry {}", *sector.symmetry));
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 < parts.size() ? ", " : " and ";
    text += parts[i];
  }
  return text;
}

}  // namespace ketwarp
