#pragma once

#include <vector>

#include <ketwarp/batch.hpp>

namespace ketwarp::detail {

// All that decides a batch's values.
struct BatchDefinition {
  Circuit circuit;
  std::vector<PauliSum> observables;
  Options options;
  EvaluationOptions use;
};

struct BatchAccess {
  [[nodiscard]] static const BatchDefinition& definition(const Batch& batch);
  [[nodiscard]] static const BatchDefinition& definition(const Objective& objective);
};

}  // namespace ketwarp::detail
