#include "circuits/chemistry/conservation.hpp"

#include <algorithm>
#include <cmath>

#include <ketwarp/electrons.hpp>

#include "circuits/chemistry/determinants.hpp"
#include "circuits/chemistry/pauli_algebra.hpp"

namespace ketwarp::detail {
namespace {

template <class Counts>
double largest_coefficient(const PauliSum& hamiltonian, const Counts& counts) {
  double largest = 0;
  for (const MaskedTerm& term : hamiltonian.masks()) {
    if (counts(term)) largest = std::max(largest, std::abs(term.coefficient));
  }
  return largest;
}

double relative_to_flips(double size, const PauliSum& hamiltonian) {
  if (size == 0) return 0;
  return size / largest_coefficient(hamiltonian, [](const MaskedTerm& term) { return term.x != 0; });
}

double coefficient_of_z(const PauliSum& hamiltonian, int qubit) {
  const auto found =
      std::ranges::find(hamiltonian.terms(), PauliString().set({qubit, 'Z'}), &PauliTerm::string);
  return found == hamiltonian.terms().end() ? 0 : found->coefficient;
}

}  // namespace

double number_leak(const PauliSum& hamiltonian, int qubits) {
  return relative_to_flips(commutator_size(hamiltonian.masks(), electron_number(qubits).masks()),
                           hamiltonian);
}

double spin_leak(const PauliSum& hamiltonian, const SpinLayout& layout) {
  if (layout.order == SpinOrder::blocked && layout.qubits % 2 != 0) return INFINITY;
  const PauliSum spin = spin_z(layout.qubits, layout.order);
  return relative_to_flips(2 * commutator_size(hamiltonian.masks(), spin.masks()), hamiltonian);
}

double symmetry_leak(const PauliSum& hamiltonian, std::span<const int> qubit_symmetries) {
  const auto leaks = [&](const MaskedTerm& term) { return symmetry_of(term.x, qubit_symmetries) != 1; };
  return relative_to_flips(largest_coefficient(hamiltonian, leaks), hamiltonian);
}

// What commutes with the spin's z and x components commutes with its square. So does a uniform field along z,
// which is taken out first.
bool conserves_total_spin(const PauliSum& hamiltonian, const SpinLayout& layout) {
  if (layout.qubits == 0 || layout.qubits % 2 != 0) return false;
  const double field = 2 * (coefficient_of_z(hamiltonian, layout.qubit(0, 1)) -
                            coefficient_of_z(hamiltonian, layout.qubit(0, 0)));
  std::vector<MaskedTerm> terms = hamiltonian.masks();
  const PauliSum spin = spin_z(layout.qubits, layout.order);
  for (const MaskedTerm& term : spin.masks()) terms.push_back({term.x, term.z, -field * term.coefficient});
  const double largest =
      largest_coefficient(hamiltonian, [](const MaskedTerm& term) { return (term.x | term.z) != 0; });
  return commutator_size(terms, spin_x(layout)) <= kRoundingLeak * largest;
}

std::optional<SpinOrder> find_spin_order(const PauliSum& hamiltonian, int qubits) {
  const SpinLayout interleaved = {qubits, SpinOrder::interleaved};
  const SpinLayout blocked = {qubits, SpinOrder::blocked};
  const bool may_be_blocked = spin_leak(hamiltonian, blocked) <= kLargestLeak;
  if (!(spin_leak(hamiltonian, interleaved) <= kLargestLeak))
    return may_be_blocked ? std::optional(SpinOrder::blocked) : std::nullopt;
  return may_be_blocked && !conserves_total_spin(hamiltonian, interleaved) &&
                 conserves_total_spin(hamiltonian, blocked)
             ? SpinOrder::blocked
             : SpinOrder::interleaved;
}

}  // namespace ketwarp::detail
