// Excited states by deflation (Higgott, Wang and Brierley, 2019): the search sees H plus a penalty on the
// overlap with each earlier state.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <ketwarp/minimize.hpp>
#include <ketwarp/state.hpp>

#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {

using EarlierStates = std::span<const State* const>;

// Throws unless they have so many qubits. Returns whether a sector must be complex to hold them.
[[nodiscard]] bool need_complex(EarlierStates earlier, int qubits);

// On vectors in the natural layout.
class DeflatedHamiltonian final : public LinearOperator {
 public:
  // The space has all qubits.
  DeflatedHamiltonian(SharedSpace space, const PauliSum& hamiltonian, EarlierStates earlier);

  [[nodiscard]] double expectation(const Array& vector) override;
  double apply(const Array& in, const Array& out) override;

  // After a circuit that keeps the space. It refers to this.
  [[nodiscard]] CostFunction cost_of(const Circuit& circuit, double evaluations);
  // Tells a checkpoint what decides the values, but for the circuit.
  void identify(Checkpoint& checkpoint) const;
  // Takes the penalty out of the energy that a search found. Warns if the state is far from orthogonal.
  void settle(MinimizeResult& found, const Circuit& circuit, std::vector<std::string>& warnings);

 private:
  SharedSpace space_;
  const PauliSum& sum_;
  std::unique_ptr<LinearOperator> hamiltonian_;
  std::vector<Array> earlier_;
  double penalty_;
  double last_overlap_ = 0;  // the sum of the squares
};

}  // namespace ketwarp::detail
