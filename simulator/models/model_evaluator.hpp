#pragma once

#include <cstddef>

#include <ketwarp/model.hpp>

#include "simulator/batches/choose_evaluator.hpp"

namespace ketwarp::detail {

struct ModelDefinition {
  Circuit circuit;
  ModelSignature signature;
  Options options;
  EvaluationOptions use;
};

// The method that suits the model, for values and products. A row of its points has those variables, then the
// parts of any amplitudes.
[[nodiscard]] ChosenEvaluator choose_model_evaluator(const ModelDefinition& model, std::size_t rows,
                                                     Variables variables);

}  // namespace ketwarp::detail
