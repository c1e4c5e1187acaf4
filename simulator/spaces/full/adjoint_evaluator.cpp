#include "simulator/spaces/full/adjoint_evaluator.hpp"

#include <algorithm>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

LoadRequest for_expectations(LoadRequest request) {
  request.from_zero = true;
  request.global_phase = false;
  request.rows = request.rows.value_or(1);
  return request;
}

OutputObservables::Call call_for(Evaluation::Derivatives wanted) {
  using enum OutputObservables::Call;
  if (wanted == Evaluation::Derivatives::none) return values;
  return wanted == Evaluation::Derivatives::products ? weighted : product;
}

}  // namespace

AdjointEvaluator::AdjointEvaluator(const Placement& placement, const LoweredCircuit& circuit,
                                   std::span<const PauliSum> observables, const LoadRequest& request)
    : request_(for_expectations(request)),
      runner_(plan_circuit(placement, circuit, circuit.qubits, request_)),
      vectors_(allocate_vectors(placement.options, {runner_->capacity(), request.backward ? 2 : 1},
                                circuit.qubits)),
      observables_(placement, observables, runner_->exit(), runner_->capacity(), request.backward) {
  if (request.backward) held_points_.reserve(runner_->capacity() * circuit.angles.parameter_count());
  record();
}

// A short evaluation is bound by the cost of its launches.
void AdjointEvaluator::record() {
  if (request_.runs < 2) return;
  const auto recorded = [this](bool with_gradient) {
    return runner_->placement().backend->record(
        [this, with_gradient] { queue(runner_->capacity(), with_gradient, 0); });
  };
  if (!runner_->is_long(false)) replay_value_ = recorded(false);
  if (request_.backward && !runner_->is_long(true)) replay_gradient_ = recorded(true);
}

void AdjointEvaluator::queue(u32 members, bool with_gradient, std::size_t only) {
  const Amplitudes state = members_of(vectors_, 0, members);
  runner_->run_forward(state, true, with_gradient);
  if (!with_gradient) return observables_.queue_values(state);
  observables_.queue_product(state, only);
  runner_->run_backward(state);
}

void AdjointEvaluator::run(u32 members, bool with_gradient, std::size_t only) {
  poll_progress();
  if (runner_->count_run(with_gradient)) record();
  const std::function<void()>& replay = with_gradient ? replay_gradient_ : replay_value_;
  if (replay && members == runner_->capacity() && only == 0) {
    replay();
  } else {
    queue(members, with_gradient, only);
  }
  runner_->placement().backend->synchronize();
}

void AdjointEvaluator::run_weighted(const Evaluation& evaluation, std::size_t first, u32 members,
                                    bool has_states) {
  if (runner_->count_run(true)) record();
  const Amplitudes state = members_of(vectors_, 0, members);
  if (!has_states) runner_->run_forward(state, true, true);
  const std::size_t count = evaluation.observables();
  observables_.queue_weighted(state, evaluation.weights.subspan(first * count, members * count), has_states);
  runner_->run_backward(state);
  runner_->placement().backend->synchronize();
}

void AdjointEvaluator::evaluate(const Evaluation& evaluation) {
  // In training, the products follow the values at the same points.
  const bool has_states = !held_points_.empty() && std::ranges::equal(held_points_, evaluation.points);
  held_points_.clear();
  const auto work = [&](std::size_t first, u32 members) {
    for (u32 member = 0; member < members; ++member)
      runner_->set_parameters(evaluation.point(first + member), member);
    if (evaluation.wanted == Evaluation::Derivatives::none) run(members, false);
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
      if (evaluation.wanted == Evaluation::Derivatives::products) {
        run_weighted(evaluation, first, members, has_states);
      } else {
        run(members, true, which);
      }
      for (u32 member = 0; member < members; ++member)
        runner_->read_gradient(evaluation.gradient(first + member, which), member);
    }
    for (std::size_t k = 0; k < evaluation.observables(); ++k) {
      for (u32 member = 0; member < members; ++member)
        evaluation.set(first + member, k, {observables_.value(call_for(evaluation.wanted), member, k)});
    }
  };
  runner_->in_turns(evaluation.rows, std::ref(work));
  if (request_.backward && evaluation.wanted == Evaluation::Derivatives::none &&
      evaluation.rows <= runner_->capacity())
    held_points_.assign(evaluation.points.begin(), evaluation.points.end());
}

}  // namespace ketwarp::detail
