#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

std::vector<MaskedTerm> PauliSum::masks() const {
  constexpr int kMaskQubits = 64;
  if (qubits() > kMaskQubits) {
    throw Error(ErrorKind::unsupported,
                fmt::format("this takes a Pauli sum on qubits 0 to {}, not on qubit {}", kMaskQubits - 1,
                            qubits() - 1));
  }
  std::vector<MaskedTerm> masks;
  masks.reserve(terms_.size());
  for (const auto& [string, coefficient] : terms_)
    masks.push_back({string.x_mask(), string.z_mask(), coefficient});
  return masks;
}

int PauliSum::qubits() const {
  int qubits = 0;
  for (const PauliTerm& term : terms_) qubits = std::max(qubits, term.string.qubits());
  return qubits;
}

PauliSum& PauliSum::add(const PauliString& string, double coefficient) {
  const auto found = index_.find(string);
  const double sum = coefficient + (found == index_.end() ? 0 : terms_[found->second].coefficient);
  if (!std::isfinite(sum)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the coefficient of a Pauli term must be finite, not {}", sum));
  }
  if (found == index_.end()) {
    terms_.push_back({string, coefficient});
    try {
      index_.emplace(terms_.back().string, terms_.size() - 1);
    } catch (...) {
      terms_.pop_back();
      throw;
    }
  } else {
    terms_[found->second].coefficient = sum;
  }
  return *this;
}

PauliSum& PauliSum::add(const PauliSum& other, double scale) {
  for (const auto& [string, coefficient] : other.terms_) add(string, scale * coefficient);
  return *this;
}

double expectation_sensitivity(const PauliSum& observable) {
  // Twice a bound on the norm. The constant term has the same value in every unit vector.
  double bound = 0;
  for (const auto& [string, coefficient] : observable.terms()) {
    if (!string.is_identity()) bound += 2 * std::abs(coefficient);
  }
  return bound;
}

double energy_unit(const PauliSum& hamiltonian) {
  double largest = 0;
  for (const auto& [string, coefficient] : hamiltonian.terms()) {
    if (!string.is_identity()) largest = std::max(largest, std::abs(coefficient));
  }
  return largest == 0 || (largest >= 0.1 && largest <= 100) ? 1 : largest;
}

}  // namespace ketwarp
