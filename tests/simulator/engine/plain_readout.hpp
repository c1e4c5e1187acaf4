// Marginals and products of Z, the slow way.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {

inline std::vector<double> plain_marginal(const Vector& amplitudes, std::span<const int> qubits) {
  std::vector<long double> sums(std::size_t{1} << qubits.size());
  for (std::size_t index = 0; index < amplitudes.size(); ++index) {
    std::size_t outcome = 0;
    for (std::size_t k = 0; k < qubits.size(); ++k) outcome |= ((index >> qubits[k]) & 1) << k;
    sums[outcome] += std::norm(amplitudes[index]);
  }
  return {sums.begin(), sums.end()};
}

// So many of the qubits, in any order.
inline std::vector<int> some_qubits(RandomInputs& random, int qubits, int count) {
  std::vector<int> chosen;
  for (int qubit = 0; qubit < qubits; ++qubit)
    chosen.insert(chosen.begin() + random.between(0, qubit), qubit);
  chosen.resize(count);
  return chosen;
}

// Every product of two Z, and then sums of long and short products, some with other terms beside them.
inline std::vector<PauliSum> mostly_diagonal(RandomInputs& random, int qubits) {
  std::vector<PauliSum> observables;
  for (int high = 0; high < qubits; ++high) {
    for (int low = 0; low <= high; ++low)
      observables.emplace_back().add({0, (std::uint64_t{1} << low) | (std::uint64_t{1} << high), 1});
  }
  for (int k = 0; k < 8; ++k) {
    PauliSum& sum = observables.emplace_back(k % 3 == 0 ? random.observable(qubits, 4) : PauliSum());
    for (int term = 0; term < k; ++term)
      sum.add({0, static_cast<std::uint64_t>(random.between(0, (1 << qubits) - 1)), random.angle() / 49});
  }
  observables.emplace_back().add(0.25, "");
  observables.emplace_back();
  return observables;
}

inline std::vector<double> plain_expectations(const Vector& amplitudes,
                                              std::span<const PauliSum> observables) {
  std::vector<double> values;
  for (const PauliSum& observable : observables)
    values.push_back(reference_expectation(amplitudes, observable));
  return values;
}

// The largest difference; NaN if any entry is, or if the lengths differ.
inline double largest_difference(std::span<const double> a, std::span<const double> b) {
  double largest = a.size() == b.size() ? 0 : NAN;
  for (std::size_t i = 0; i < a.size() && !std::isnan(largest); ++i) {
    if (!(std::abs(a[i] - b[i]) <= largest)) largest = std::abs(a[i] - b[i]);
  }
  return largest;
}

}  // namespace ketwarp::test
