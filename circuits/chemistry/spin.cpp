#include "circuits/chemistry/spin.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <ketwarp/electrons.hpp>

#include "circuits/chemistry/pauli_algebra.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp {
namespace {

using namespace detail;

void check_modes(int qubits, int most = kMaxSpinOrbitals) {
  if (qubits >= 0 && qubits <= most) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("an observable has 0 to {} qubits, not {}", most, qubits));
}

void check_pairs(int qubits) {
  if (qubits % 2 == 0) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("spin needs two qubits for each orbital, not {} in all", qubits));
}

void add_occupation(PauliSum& sum, int mode, double weight) {
  sum.add(PauliString(), weight / 2).add(PauliString().set({mode, 'Z'}), -weight / 2);
}

// Half of `between` each orbital's two modes, summed.
std::vector<MaskedTerm> transverse_spin(const SpinLayout& layout, decltype(hopping) between) {
  std::vector<MaskedTerm> terms;
  for (int orbital = 0; orbital < layout.orbitals(); ++orbital) {
    for (const MaskedTerm& term : between(layout.qubit(orbital, 1), layout.qubit(orbital, 0)))
      terms.push_back({term.x, term.z, term.coefficient / 2});
  }
  return terms;
}

}  // namespace

std::vector<MaskedTerm> detail::spin_x(const SpinLayout& layout) { return transverse_spin(layout, hopping); }

PauliSum electron_number(int qubits) {
  check_modes(qubits, kMaxQubits);
  PauliSum sum;
  for (int mode = 0; mode < qubits; ++mode) add_occupation(sum, mode, 1);
  return sum;
}

PauliSum spin_z(int qubits, SpinOrder order) {
  check_modes(qubits);
  if (order == SpinOrder::blocked) check_pairs(qubits);
  const SpinLayout layout = {qubits, order};
  PauliSum sum;
  for (int mode = 0; mode < qubits; ++mode) add_occupation(sum, mode, layout.spin_of(bit(mode)) / 2.0);
  return sum;
}

PauliSum spin_squared(int qubits, SpinOrder order) {
  check_modes(qubits);
  check_pairs(qubits);
  const SpinLayout layout = {qubits, order};
  std::vector<MaskedTerm> terms;
  for (const std::vector<MaskedTerm>& component :
       {spin_x(layout), transverse_spin(layout, current), spin_z(qubits, order).masks()}) {
    for (const MaskedTerm& a : component) {
      for (const MaskedTerm& b : component) add_symmetric_product(terms, a, b, 1);
    }
  }
  return to_sum(std::move(terms));
}

std::optional<double> pure_spin_squared(double spin_squared, std::optional<int> electrons, double slack) {
  constexpr int kMostTwiceSpin = 32;
  const auto distance = [spin_squared](int twice) { return std::abs(spin_squared_of(twice) - spin_squared); };
  int nearest = electrons.value_or(0) % 2;
  for (int twice = nearest; twice <= kMostTwiceSpin; twice += electrons ? 2 : 1) {
    if (distance(twice) < distance(nearest)) nearest = twice;
  }
  return distance(nearest) <= slack ? std::optional(spin_squared_of(nearest)) : std::nullopt;
}

}  // namespace ketwarp
