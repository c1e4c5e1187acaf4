// Checks that a circuit makes the kind of state that was meant.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/shots.hpp>

#include "circuits/chemistry/conservation.hpp"
#include "circuits/chemistry/determinants.hpp"
#include "circuits/chemistry/pauli_algebra.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr double kCountSlack = 0.01;
// Excitations do not keep the total spin, so a good UCCSD state misses it by a little.
constexpr double kSpinSlack = 0.05;

std::vector<double> measure(const Circuit& circuit, std::span<const double> parameters,
                            const std::vector<PauliSum>& observables, const Options& options,
                            const EvaluationOptions& use = {}) {
  std::vector<double> values(observables.size());
  Batch(circuit, observables, 1, options,
        {.gradient = false, .evaluations = 1, .noise = use.noise, .noise_method = use.noise_method})
      .values(parameters, values);
  return values;
}

bool has_spin_orbitals(int qubits) { return qubits % 2 == 0 && qubits <= kMaxSpinOrbitals; }

PauliSum squared(const PauliSum& sum) {
  std::vector<MaskedTerm> terms;
  const std::vector<MaskedTerm> factors = sum.masks();
  for (const MaskedTerm& a : factors) {
    for (const MaskedTerm& b : factors) add_symmetric_product(terms, a, b, 1);
  }
  return to_sum(std::move(terms));
}

// Nothing for a sum that makes as much sense in either order, or in neither.
std::optional<SpinOrder> order_of_electrons(const Hamiltonian& hamiltonian) {
  const int qubits = hamiltonian.qubits;
  if (qubits < 4 || !has_spin_orbitals(qubits)) return std::nullopt;
  if (hamiltonian.molecule) return hamiltonian.spin_order;
  const std::optional order = find_spin_order(hamiltonian.sum, qubits);
  const bool is_telling = order && conserves_total_spin(hamiltonian.sum, {qubits, *order}) &&
                          spin_leak(hamiltonian.sum, {qubits, other_than(*order)}) > kLargestLeak;
  return is_telling ? order : std::nullopt;
}

void compare_with_sector(ElectronReport& report, const ElectronSector& sector) {
  if (sector.electrons && std::abs(report.electrons - *sector.electrons) > kCountSlack) {
    report.warnings.push_back(
        fmt::format("the state found has {:.3f} electrons, not {}", report.electrons, *sector.electrons));
    return;
  }
  if (sector.spin && report.spin_z && std::abs((2 * *report.spin_z) - *sector.spin) > kCountSlack) {
    report.warnings.push_back(fmt::format("the state found has spin {:.3f} (up minus down), not {}",
                                          2 * *report.spin_z, *sector.spin));
  }
  if (!sector.conserves_total_spin || !sector.electrons) return;
  report.peers.spin_squared = pure_spin_squared(*report.spin_squared, sector.electrons, kSpinSlack);
  if (!report.peers.spin_squared) {
    report.warnings.push_back(fmt::format(
        "the state found is of mixed spin: its S^2 is {:.3f}, which is no s (s + 1)", *report.spin_squared));
  } else if (dimension(report.peers) == 0) {
    report.peers.spin_squared.reset();
  }
}

}  // namespace

ElectronReport measure_electrons(const Circuit& circuit, std::span<const double> parameters,
                                 const ElectronSector& sector, const Options& options,
                                 const EvaluationOptions& use) {
  const int qubits = sector.qubits;
  const SpinOrder order = sector.spin_order.value_or(SpinOrder::interleaved);
  std::vector<PauliSum> observables;
  const std::vector<Parity> parities = parities_of(sector);
  observables.reserve(parities.size() + 3);
  for (const auto& [mask, is_odd] : parities)
    observables.push_back(PauliSum().add({.z = mask, .coefficient = is_odd ? -1.0 : 1.0}));
  observables.push_back(electron_number(qubits));
  if (has_spin_orbitals(qubits))
    observables.insert(observables.end(), {spin_z(qubits, order), spin_squared(qubits, order)});
  const std::vector<double> values = measure(circuit, parameters, observables, options, use);

  ElectronReport report = {.electrons = values[parities.size()], .peers = sector};
  if (has_spin_orbitals(qubits)) {
    report.spin_z = values[parities.size() + 1];
    if (!sector.is_unrestricted || sector.conserves_total_spin) report.spin_squared = values.back();
  }
  compare_with_sector(report, sector);
  if (std::any_of(values.begin(), values.begin() + std::ssize(parities),
                  [](double parity) { return parity < 1 - kSpinSlack; })) {
    report.warnings.push_back(
        fmt::format("the state found does not have the symmetry ISYM={}", *sector.symmetry));
  }
  return report;
}

// A file's gates rarely conserve anything one by one, so this looks at the state that they make.
std::optional<std::string> check_spin_order(const Circuit& circuit, const Hamiltonian& hamiltonian,
                                            const Options& options) {
  const std::optional order = order_of_electrons(hamiltonian);
  if (!order || is_dynamic(circuit) || has_channels(circuit, {})) return std::nullopt;
  const SpinOrder other = other_than(*order);
  const PauliSum own_spin = spin_z(hamiltonian.qubits, *order);
  const PauliSum other_spin = spin_z(hamiltonian.qubits, other);
  // Unlike the caller's angles, which may all be 0, these leave no gate idle. They suit sqrt and arcsin too.
  const std::vector<double> angles =
      random_starts(1, circuit.parameter_names().size(), 0, {{0.1, 0.9}}).front();
  std::vector<double> means;
  try {
    means = measure(circuit, angles, {own_spin, squared(own_spin), other_spin, squared(other_spin)}, options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    return std::nullopt;  // The angles lie outside the circuit's domain.
  }
  const double noise = options.precision == Precision::complex64 ? 1e-4 : 1e-9;
  if (means[1] - (means[0] * means[0]) <= 10 * noise || means[3] - (means[2] * means[2]) > noise)
    return std::nullopt;
  return fmt::format(
      "the circuit conserves spin only in the {0} order, but the Hamiltonian's is {1}; for an "
      "FCIDUMP, --spin-order {0} maps it to match",
      name_of(other), name_of(*order));
}

std::optional<std::string> check_eigenstate(double spread, const Reference& reference) {
  // A good ansatz removes nine tenths of the reference's spread or more.
  constexpr double kLargestShare = 0.3;
  constexpr double kRounding = 1e-4;
  if (spread <= (kLargestShare * reference.energy_spread) + (kRounding * reference.energy_unit))
    return std::nullopt;
  return fmt::format(
      "the state found is far from any eigenstate: its energy has a variance of {:.3g}, and the "
      "reference's {:.3g}; try Hartree-Fock orbitals, another --reference or another ansatz",
      spread * spread, reference.energy_spread * reference.energy_spread);
}

}  // namespace ketwarp
