// The first pass. A qubit that nothing acts on stays 0, and needs no place in a state.
//
// In an observable, Z on it is 1, and a term with X or Y on it is dropped. It is kept where that would be
// wrong: from an initial state, in a Plan, under a Hamiltonian that moves it, and where shots would see it
// vary.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "circuits/passes/flat_circuit.hpp"

namespace ketwarp::detail {

// Those of a circuit's qubits that are simulated. Their places keep their order.
class ActiveQubits {
 public:
  static constexpr int kIdle = -1;

  // All of them.
  explicit ActiveQubits(int qubits);
  // If none is in use, the first stands in.
  explicit ActiveQubits(const std::vector<bool>& in_use);

  [[nodiscard]] int size() const { return static_cast<int>(qubits_.size()); }
  [[nodiscard]] int circuit_qubits() const { return static_cast<int>(places_.size()); }
  [[nodiscard]] bool are_all() const { return size() == circuit_qubits(); }
  // For each of the circuit's qubits, its place or kIdle.
  [[nodiscard]] const std::vector<int>& places() const { return places_; }
  // For each place, the circuit's qubit.
  [[nodiscard]] const std::vector<int>& qubits() const { return qubits_; }

  // The observable on the places that has the same expectation values.
  [[nodiscard]] PauliSum narrowed(const PauliSum& observable) const;
  // Nothing for a basis state in which an idle qubit is 1.
  [[nodiscard]] std::optional<std::uint64_t> narrowed(std::uint64_t index) const;
  // Whether widened() can name every basis state.
  [[nodiscard]] bool fit_an_index() const { return qubits_.empty() || qubits_.back() < 64; }
  [[nodiscard]] std::uint64_t widened(std::uint64_t index) const;

 private:
  std::vector<int> places_;
  std::vector<int> qubits_;
};

// For each qubit, whether a gate or a channel acts on it.
[[nodiscard]] std::vector<bool> qubits_in_use(const FlatCircuit& circuit);
// The same for a circuit that is run shot by shot. Where a shot decides an index, its whole register counts.
// One that is never measured, nor joined to another, counts only if `is_read`: what acts on it can be left
// out.
[[nodiscard]] std::vector<bool> qubits_in_use(const Circuit& circuit, const NoiseModel& noise,
                                              const std::vector<bool>& is_read);

// `active` includes all that are in use.
[[nodiscard]] FlatCircuit drop_idle_qubits(FlatCircuit circuit, const ActiveQubits& active);

}  // namespace ketwarp::detail
