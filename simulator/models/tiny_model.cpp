#include "simulator/models/tiny_model.hpp"

#include <utility>

#include <ketwarp/shots.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/rows/row_planner.hpp"

namespace ketwarp::detail {

std::optional<TinyModel> TinyModel::of(const ModelDefinition& model, std::span<const std::size_t> inputs) {
  const auto& [circuit, signature, options, use] = model;
  if (circuit.qubits() > kMaxRowQubits || options.communicator || options.backend == Backend::reference ||
      has_channels(circuit, use.noise) || use.shots != 0 || use.differentiation != Differentiation::automatic)
    return std::nullopt;
  const ReducedCircuit reduced =
      reduce(circuit, {.observables = signature.observables, .needs_all_qubits = true}, options);
  std::optional<RowProgram> program = plan_rows(
      reduced.lowered, {inputs, signature.takes_amplitudes, reduced.observables, signature.probabilities});
  if (!program) return std::nullopt;
  Demand demand = demand_of(reduced.lowered);
  demand.runs = static_cast<double>(use.evaluations);
  demand.rows = 0;
  return TinyModel(std::move(*program), demand, options);
}

TinyModel::TinyModel(RowProgram program, Demand demand, Options options)
    : program_(std::make_shared<const RowProgram>(std::move(program))),
      demand_(demand),
      options_(std::move(options)) {}

Options TinyModel::where_for(const RowArrays& arrays) {
  const Device device = (arrays.outputs.rank() != 0 ? arrays.outputs : arrays.cotangents).device();
  if (options_.backend == Backend::automatic && device.is_gpu()) {
    Options there = options_;
    there.backend = Backend::gpu;
    there.device = device.index();
    return there;
  }
  if (arrays.rows > 2 * demand_.rows) {
    Demand demand = demand_;
    demand.rows = arrays.rows;
    for_host_arrays_ = choose_backend(options_, demand);
    demand_ = demand;
  }
  return for_host_arrays_;
}

std::optional<Backend> TinyModel::run(const RowArrays& arrays, void* stream) {
  const Options where = where_for(arrays);
  if (!suits_rows(where, program_->qubits, arrays.rows)) return std::nullopt;
  if (!runner_ || runner_->device() != device_of(where)) runner_ = RowRunner::load(program_, where);
  if (!runner_ || !runner_->run(arrays, stream)) return std::nullopt;
  return where.backend;
}

}  // namespace ketwarp::detail
