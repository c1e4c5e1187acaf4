#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <ketwarp/objective.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

struct ChosenEvaluator {
  Options options;  // with the back end that runs it
  std::unique_ptr<Evaluator> evaluator;
  std::vector<std::string> warnings;
  Space space = Space::full;
};

// The method and the back end that suit `use`, ready to run. With a space, which has all the circuit's
// qubits, it is the adjoint method there.
[[nodiscard]] ChosenEvaluator choose_evaluator(const Circuit& circuit,
                                               const std::vector<PauliSum>& observables, std::size_t rows,
                                               const Options& options, const EvaluationOptions& use,
                                               const SharedSpace& space);

}  // namespace ketwarp::detail
