#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

int PauliSum::qubits() const {
  std::uint64_t used = 0;
  for (const PauliTerm& term : terms_) used |= term.x | term.z;
  return static_cast<int>(std::bit_width(used));
}

PauliSum& PauliSum::add(const PauliTerm& term) {
  const auto found = index_.find({term.x, term.z});
  const double sum = term.coefficient + (found == index_.end() ? 0 : terms_[found->second].coefficient);
  if (!std::isfinite(sum)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the coefficient of a Pauli term must be finite, not {}", sum));
  }
  if (found == index_.end()) {
    terms_.push_back(term);
    try {
      index_.emplace(std::pair(term.x, term.z), terms_.size() - 1);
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
  for (PauliTerm term : other.terms_) {
    term.coefficient *= scale;
    add(term);
  }
  return *this;
}

double energy_unit(const PauliSum& hamiltonian) {
  double largest = 0;
  for (const PauliTerm& term : hamiltonian.terms()) {
    if ((term.x | term.z) != 0) largest = std::max(largest, std::abs(term.coefficient));
  }
  return largest == 0 || (largest >= 0.1 && largest <= 100) ? 1 : largest;
}

}  // namespace ketwarp
