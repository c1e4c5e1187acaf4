#include "simulator/spaces/full/adjoint_evaluator.hpp"

#include <algorithm>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// Apart, each observable reads psi, and reads and writes lambda. Together, each member needs its own copy of
// all terms, which has to be little beside its state.
bool is_worth_merging(std::span<const PauliSum> observables, const Options& options, int qubits) {
  constexpr int kStateToTermsBits = 6;
  std::size_t terms = 0;
  for (const PauliSum& observable : observables) terms += observable.terms().size();
  return observables.size() > 2 && !is_spread(options) && terms != 0 &&
         terms <= bit(qubits - kStateToTermsBits);
}

}  // namespace

AdjointEvaluator::AdjointEvaluator(const Placement& placement, const LoweredCircuit& circuit,
                                   std::span<const PauliSum> observables, LoadRequest request)
    : request_(request) {
  request.from_zero = true;
  request.global_phase = false;
  request.rows = request.rows.value_or(1);
  runner_ = plan_circuit(placement, circuit, circuit.qubits, request);
  vectors_ =
      allocate_vectors(placement.options, {runner_->capacity(), request.backward ? 2 : 1}, circuit.qubits);
  weights_.resize(runner_->capacity());
  if (request.backward) held_points_.reserve(runner_->capacity() * circuit.angles.parameter_count());
  const Layout& layout = runner_->exit();
  // A single observable has the same value to the last bit with and without its gradient.
  if (observables.size() > 1)
    together_ = ObservableSet::load(*placement.backend, observables, layout, runner_->capacity());
  if (together_ && !request.backward) observables = {};
  if (request.backward && is_worth_merging(observables, placement.options, layout.qubits))
    merged_ =
        placement.backend->load(place_observables(observables, layout), layout.qubits, runner_->capacity());
  for (const PauliSum& observable : observables) {
    observables_.push_back(
        placement.backend->load(place_observable(observable, layout), layout.qubits, runner_->capacity()));
  }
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
  if (with_gradient) {
    observables_[only]->measure(state, true);
    runner_->run_backward(state);
  } else {
    queue_values(state);
  }
}

void AdjointEvaluator::queue_values(const Amplitudes& state) {
  if (together_) return together_->measure(state);
  for (const auto& observable : observables_) observable->measure(state, false);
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
  if (merged_) {
    if (!has_states) queue_values(state);
    merged_->measure_weighted(
        state, ProductUse::stored,
        evaluation.weights.subspan(first * observables_.size(), members * observables_.size()));
  }
  for (std::size_t k = 0; !merged_ && k < observables_.size(); ++k) {
    for (u32 member = 0; member < members; ++member)
      weights_[member] = evaluation.weight(first + member, 0, k);
    observables_[k]->measure_weighted(state, k == 0 ? ProductUse::stored : ProductUse::added,
                                      std::span(weights_).first(members));
  }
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
    const bool are_together =
        together_ && (evaluation.wanted == Evaluation::Derivatives::none ||
                      (merged_ && evaluation.wanted == Evaluation::Derivatives::products));
    for (std::size_t k = 0; k < evaluation.observables(); ++k) {
      for (u32 member = 0; member < members; ++member) {
        evaluation.set(first + member, k,
                       {are_together ? together_->value(member, k) : observables_[k]->values()[member]});
      }
    }
  };
  runner_->in_turns(evaluation.rows, std::ref(work));
  if (request_.backward && evaluation.wanted == Evaluation::Derivatives::none &&
      evaluation.rows <= runner_->capacity())
    held_points_.assign(evaluation.points.begin(), evaluation.points.end());
}

}  // namespace ketwarp::detail
