#pragma once

#include <utility>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/gradients/evaluator.hpp"

namespace ketwarp::detail {

class ReferenceEvaluator final : public Evaluator {
 public:
  ReferenceEvaluator(Circuit circuit, std::vector<PauliSum> observables)
      : circuit_(std::move(circuit)), observables_(std::move(observables)) {}

  void evaluate(const Evaluation& evaluation) override;

 private:
  Circuit circuit_;
  std::vector<PauliSum> observables_;
};

}  // namespace ketwarp::detail
