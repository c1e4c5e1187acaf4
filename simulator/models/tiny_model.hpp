// A model whose states stay on the chip, and whose arrays stay where they are.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "simulator/models/model_evaluator.hpp"
#include "simulator/models/tiny_pieces.hpp"

namespace ketwarp::detail {

class TinyModel {
 public:
  // Nothing, unless its values are exact and its states tiny, or may be those of pieces. `inputs` are their
  // parameters.
  [[nodiscard]] static std::optional<TinyModel> of(const ModelDefinition& model,
                                                   std::span<const std::size_t> inputs);

  // The back end that did the work. Nothing if the general evaluator, which runs with `general`, has to:
  // because it is quicker, or to name a number that is not finite.
  [[nodiscard]] std::optional<Backend> run(const RowArrays& arrays, const Options& general, void* stream);

 private:
  TinyModel(ModelDefinition model, std::span<const std::size_t> inputs)
      : model_(std::move(model)), inputs_(inputs.begin(), inputs.end()) {}
  [[nodiscard]] std::optional<Options> beside(const RowArrays& arrays) const;
  [[nodiscard]] Options for_host_arrays(std::size_t rows);
  [[nodiscard]] bool run_in_pieces(const RowArrays& arrays, const Options& where, void* stream);

  ModelDefinition model_;
  std::vector<std::size_t> inputs_;

  std::shared_ptr<const RowProgram> program_;  // null for a wide model
  Demand demand_;
  Options for_host_arrays_;  // chosen for the rows of `demand_`
  std::optional<RowRunner> runner_;

  std::optional<Device> pieces_tried_on_;
  std::optional<TinyPieces> pieces_;
};

}  // namespace ketwarp::detail
