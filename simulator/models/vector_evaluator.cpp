#include "simulator/models/vector_evaluator.hpp"

#include <algorithm>
#include <functional>

#include <ketwarp/error.hpp>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

// The parts of the amplitudes that end some rows of a table.
Array amplitudes_in(const double* rows, std::int64_t count, std::int64_t width, std::int64_t amplitudes) {
  const Array table = Array::wrap(const_cast<double*>(rows), {count, width}, DType::float64);
  return table.slice(1, width - (2 * amplitudes), width);
}

}  // namespace

VectorEvaluator::VectorEvaluator(const ModelSignature& signature, const PreparedCircuit& circuit,
                                 const LoadRequest& request)
    : angles_(circuit.lowered.angles),
      amplitudes_taken_(signature.takes_amplitudes ? std::int64_t{1} << circuit.lowered.qubits : 0),
      runner_(circuit.space->load_circuit(circuit.lowered, request)),
      readout_(make_readout(signature, circuit, *runner_, request.backward)),
      pairs_(circuit.space->allocate({runner_->capacity(), request.backward ? 2 : 1})) {
  for (const Primitive& primitive : circuit.lowered.segment) {
    const auto* rotation = std::get_if<PauliRotation>(&primitive);
    if (signature.gives_state && rotation != nullptr && !rotation->angle.is_constant() &&
        gate_step(primitive).qubits == 0)
      global_phases_.push_back(rotation->angle);
  }
  if (!signature.takes_amplitudes) return;
  if (runner_->resets_qubits())
    throw Error(ErrorKind::unsupported, "a circuit that resets a qubit cannot start from given amplitudes");
  if (!request.backward) return;
  LoweredCircuit inverse = circuit.lowered;
  inverse.segment = adjoint_of(std::move(inverse.segment));
  inverse.source = nullptr;
  // Both ways must keep or lose the same global phase, so both keep it.
  inverse_ = circuit.space->load_circuit(inverse, {.runs = request.runs,
                                                   .entry = runner_->exit(),
                                                   .exit = runner_->entry(),
                                                   .capacity = runner_->capacity()});
  pulled_ = circuit.space->allocate({runner_->capacity()});
}

void VectorEvaluator::evaluate(const Evaluation& evaluation) {
  const auto work = [&](std::size_t first, u32 members) {
    poll_progress();
    const Array pairs = pairs_.slice(0, 0, members);
    run(evaluation, first, pairs);
    const std::size_t outputs = evaluation.observables();
    const auto own = [&](auto table) {
      return table.empty() ? table : table.subspan(first * outputs, members * outputs);
    };
    readout_->read(pairs, own(evaluation.values), own(evaluation.weights));
    if (evaluation.wanted == Evaluation::Derivatives::none) return;
    if (inverse_) pull_back_to_amplitudes(evaluation, first, pairs);
    pull_back_to_parameters(evaluation, first, pairs);
  };
  runner_->in_turns(evaluation.rows, std::ref(work));
}

void VectorEvaluator::run(const Evaluation& evaluation, std::size_t first, const Array& pairs) {
  const auto members = static_cast<u32>(pairs.extent(0));
  for (u32 member = 0; member < members; ++member)
    runner_->set_parameters(evaluation.point(first + member).first(angles_.parameter_count()), member);
  if (amplitudes_taken_ != 0) {
    const Array starts = Array::zeros({members, 2 * pairs.extent(-1)}, DType::float64);
    starts.slice(1, 0, 2 * amplitudes_taken_)
        .assign(amplitudes_in(evaluation.point(first).data(), members,
                              static_cast<std::int64_t>(evaluation.parameters()), amplitudes_taken_));
    pairs.at(1, 0).assign(starts.interleaved_as_complex());
  }
  runner_->run(members_of(pairs, 0, members), amplitudes_taken_ == 0);
}

void VectorEvaluator::pull_back_to_amplitudes(const Evaluation& evaluation, std::size_t first,
                                              const Array& pairs) {
  const auto members = static_cast<u32>(pairs.extent(0));
  const Array pulled = pulled_.slice(0, 0, members);
  pulled.assign(pairs.at(1, 1));
  for (u32 member = 0; member < members; ++member)
    inverse_->set_parameters(evaluation.point(first + member).first(angles_.parameter_count()), member);
  inverse_->run(members_of(pulled, 0, members), false);
  inverse_->placement().backend->synchronize();
  const Array found = pulled.to(Device::cpu()).as(DType::complex128);
  for (u32 member = 0; member < members; ++member) {
    const std::span<double> parts = evaluation.gradient(first + member, 0).last(2 * amplitudes_taken_);
    std::ranges::transform(std::span(static_cast<const double*>(found.at(0, member).data()), parts.size()),
                           parts.begin(), [](double part) { return 2 * part; });
  }
}

void VectorEvaluator::pull_back_to_parameters(const Evaluation& evaluation, std::size_t first,
                                              const Array& pairs) {
  const std::size_t members = pairs.extent(0);
  const std::size_t parameters = angles_.parameter_count();
  gradients_.resize(members * parameters);
  runner_->pull_back(pairs, gradients_);
  for (std::size_t member = 0; member < members; ++member) {
    std::ranges::copy(std::span(gradients_).subspan(member * parameters, parameters),
                      evaluation.gradient(first + member, 0).begin());
    if (!global_phases_.empty()) add_global_phases(evaluation, first + member);
  }
}

// The way back leaves them out. Each multiplies the state by exp(-i angle / 2).
void VectorEvaluator::add_global_phases(const Evaluation& evaluation, std::size_t row) {
  const std::size_t length = evaluation.observables();
  const std::span<const double> state = evaluation.values.subspan(row * length, length);
  const std::span<const double> cotangent = evaluation.weights.subspan(row * length, length);
  double slope = 0;
  for (std::size_t k = 0; k < length; k += 2)
    slope += ((cotangent[k] * state[k + 1]) - (cotangent[k + 1] * state[k])) / 2;

  std::vector<double> by_angle(angles_.size());
  std::vector<double> by_parameter(angles_.parameter_count());
  angles_.evaluate(evaluation.point(row).first(by_parameter.size()), by_angle);
  std::ranges::fill(by_angle, 0.0);
  for (const Angle& phase : global_phases_) by_angle[phase.slot] += phase.factor * slope;
  angles_.pull_back(by_angle, by_parameter);
  const std::span<double> gradient = evaluation.gradient(row, 0);
  std::ranges::transform(by_parameter, gradient, gradient.begin(), std::plus());
}

}  // namespace ketwarp::detail
