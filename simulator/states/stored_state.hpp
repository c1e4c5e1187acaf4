#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// A state's vector as it lies in its space. It shares the state's memory.
struct VectorInSpace {
  SharedSpace space;
  Array vector;
  Layout layout;
};

// Amplitudes on a back end, in either space. Arguments are already checked.
class StoredState {
 public:
  virtual ~StoredState() = default;

  [[nodiscard]] virtual SharedSpace space() const = 0;
  [[nodiscard]] const Options& options() const { return space()->options(); }
  [[nodiscard]] int qubits() const { return space()->qubits(); }

  virtual void reset() = 0;
  [[nodiscard]] virtual VectorInSpace vector(bool for_writing) = 0;

  [[nodiscard]] virtual std::vector<std::complex<double>> amplitudes(std::span<const u64> indices) = 0;
  // It may leave out those of probability 0.
  [[nodiscard]] virtual std::vector<RankedState> likeliest(std::size_t count) = 0;
  [[nodiscard]] virtual std::vector<u64> sample(std::size_t shots, u64 seed) = 0;
  // Bit k of an outcome is qubits[k]. A negative one is always 0.
  virtual void read_marginal(std::span<const int> qubits, std::span<double> probabilities) = 0;
  [[nodiscard]] std::vector<double> expectations(std::span<const PauliSum> observables) {
    const VectorInSpace held = vector(false);
    return held.space->expectations(observables, held.vector, held.layout);
  }
  [[nodiscard]] double expectation(const PauliSum& observable) {
    return expectations({&observable, 1}).front();
  }
};

}  // namespace ketwarp::detail
