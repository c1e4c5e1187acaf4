// A model whose states stay on the chip, and whose arrays stay where they are.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "simulator/models/model_evaluator.hpp"
#include "simulator/rows/row_runner.hpp"

namespace ketwarp::detail {

class TinyModel {
 public:
  // Nothing, unless its values are exact and its states tiny. `inputs` are their parameters.
  [[nodiscard]] static std::optional<TinyModel> of(const ModelDefinition& model,
                                                   std::span<const std::size_t> inputs);

  // The back end that did the work. Nothing if the general evaluator has to: because it is quicker, or to
  // name a number that is not finite.
  [[nodiscard]] std::optional<Backend> run(const RowArrays& arrays, void* stream);

 private:
  TinyModel(RowProgram program, Demand demand, Options options);
  [[nodiscard]] Options where_for(const RowArrays& arrays);

  std::shared_ptr<const RowProgram> program_;
  Demand demand_;
  Options options_;
  Options for_host_arrays_;  // chosen for the rows of `demand_`
  std::optional<RowRunner> runner_;
};

}  // namespace ketwarp::detail
