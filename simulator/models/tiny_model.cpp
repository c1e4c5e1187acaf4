#include "simulator/models/tiny_model.hpp"

#include <utility>

#include <ketwarp/shots.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/rows/row_planner.hpp"

namespace ketwarp::detail {

std::optional<TinyModel> TinyModel::of(const ModelDefinition& model, std::span<const std::size_t> inputs) {
  const auto& [circuit, signature, options, use] = model;
  if (options.communicator || options.backend == Backend::reference || has_channels(circuit, use.noise) ||
      use.shots != 0 || use.differentiation != Differentiation::automatic)
    return std::nullopt;
  if (circuit.qubits() > kMaxRowQubits) {
    if (signature.observables.empty() || signature.takes_amplitudes) return std::nullopt;
    return TinyModel(model, inputs);
  }
  const ReducedCircuit reduced =
      reduce(circuit, {.observables = signature.observables, .needs_all_qubits = true}, options);
  std::optional<RowProgram> program = plan_rows(
      reduced.lowered, {inputs, signature.takes_amplitudes, reduced.observables, signature.probabilities});
  if (!program) return std::nullopt;
  TinyModel tiny(model, inputs);
  tiny.program_ = std::make_shared<const RowProgram>(std::move(*program));
  tiny.demand_ = demand_of(reduced.lowered);
  tiny.demand_.runs = static_cast<double>(use.evaluations);
  tiny.demand_.rows = 0;
  return tiny;
}

std::optional<Options> TinyModel::beside(const RowArrays& arrays) const {
  const Device device = (arrays.outputs.rank() != 0 ? arrays.outputs : arrays.cotangents).device();
  if (model_.options.backend != Backend::automatic || !device.is_gpu()) return std::nullopt;
  Options there = model_.options;
  there.backend = Backend::gpu;
  there.device = device.index();
  return there;
}

Options TinyModel::for_host_arrays(std::size_t rows) {
  if (rows > 2 * demand_.rows) {
    Demand demand = demand_;
    demand.rows = rows;
    for_host_arrays_ = choose_backend(model_.options, demand);
    demand_ = demand;
  }
  return for_host_arrays_;
}

// On the CPU, the general evaluator's tables cost little beside the states.
bool TinyModel::run_in_pieces(const RowArrays& arrays, const Options& where, void* stream) {
  if (where.backend != Backend::gpu) return false;
  const Device device = device_of(where);
  // The chain's own tables could not use another GPU's stream.
  for (const Array& array : {arrays.at.inputs, arrays.at.weights, arrays.outputs, arrays.cotangents,
                             arrays.derivatives.inputs, arrays.derivatives.weights}) {
    if (array.device().is_gpu() && array.device() != device) return false;
  }
  if (pieces_tried_on_ != device) {
    const auto& [circuit, signature, options, use] = model_;
    const std::optional<Reduction> reduction =
        Reduction::of(circuit, wide_job(circuit, arrays.rows, use), where);
    const auto pieces = reduction ? reduction->for_observables(signature.observables) : std::nullopt;
    pieces_ = pieces ? TinyPieces::of(*pieces, inputs_, where) : std::nullopt;
    pieces_tried_on_ = device;
  }
  return pieces_ && pieces_->run(arrays, stream);
}

std::optional<Backend> TinyModel::run(const RowArrays& arrays, const Options& general, void* stream) {
  const std::optional<Options> there = beside(arrays);
  if (!program_)
    return run_in_pieces(arrays, there.value_or(general), stream) ? std::optional(Backend::gpu)
                                                                  : std::nullopt;
  const Options where = there ? *there : for_host_arrays(arrays.rows);
  if (!suits_rows(where, program_->qubits, arrays.rows)) return std::nullopt;
  if (!runner_ || runner_->device() != device_of(where)) runner_ = RowRunner::load(program_, where);
  if (!runner_ || !runner_->run(arrays, stream)) return std::nullopt;
  return where.backend;
}

}  // namespace ketwarp::detail
