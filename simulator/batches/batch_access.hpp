#pragma once

#include <vector>

#include <ketwarp/batch.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// All that decides a batch's values.
struct BatchDefinition {
  Circuit circuit;
  std::vector<PauliSum> observables;
  Options options;
  EvaluationOptions use;
};

struct BatchAccess {
  // With a space, which has all the circuit's qubits, it takes exact values there.
  [[nodiscard]] static Batch make(BatchDefinition batch, std::size_t rows, const SharedSpace& space);
  [[nodiscard]] static const BatchDefinition& definition(const Batch& batch);
  [[nodiscard]] static const BatchDefinition& definition(const Objective& objective);
};

}  // namespace ketwarp::detail
