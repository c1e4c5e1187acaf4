#include "simulator/gradients/resident_objective.hpp"

#include "linalg/interruption.hpp"
#include "simulator/running/batch_runner.hpp"
#include "simulator/running/observable.hpp"

namespace ketwarp::detail {

ResidentObjective::ResidentObjective(const Site& site, const LoweredCircuit& circuit,
                                     std::span<const PauliSum> observables, const ObjectiveUse& use,
                                     std::size_t rows)
    : use_(use),
      runner_(make_batch_runner(
          site, circuit,
          {.rows = rows, .calls = static_cast<double>(use.evaluations), .backward = use.gradient})),
      vectors_(allocate_states(runner_, runner_.capacity(), use.gradient ? 2 : 1)),
      weights_(runner_.capacity()) {
  const Layout& layout = runner_.plan().exit;
  for (const PauliSum& observable : observables) {
    observables_.push_back(
        site.backend->load(place_observable(observable, layout), layout.qubits, runner_.capacity()));
  }
  record();
}

// A short evaluation is bound by the cost of its launches.
void ResidentObjective::record() {
  if (use_.evaluations < 2) return;
  const auto recorded = [this](bool with_gradient) {
    return runner_.site().backend->record(
        [this, with_gradient] { queue(runner_.capacity(), with_gradient, 0); });
  };
  if (!runner_.is_long(false)) replay_value_ = recorded(false);
  if (use_.gradient && !runner_.is_long(true)) replay_gradient_ = recorded(true);
}

void ResidentObjective::queue(u32 members, bool with_gradient, std::size_t only) {
  const Amplitudes state = members_of(vectors_, 0, members);
  runner_.run_forward(state, true, with_gradient);
  if (with_gradient) {
    observables_[only]->measure(state, true);
    runner_.run_backward(state);
  } else {
    for (const auto& observable : observables_) observable->measure(state, false);
  }
}

void ResidentObjective::run(u32 members, bool with_gradient, std::size_t only) {
  poll_progress();
  if (runner_.count_run(with_gradient)) record();
  const std::function<void()>& replay = with_gradient ? replay_gradient_ : replay_value_;
  if (replay && members == runner_.capacity() && only == 0) {
    replay();
  } else {
    queue(members, with_gradient, only);
  }
  runner_.site().backend->synchronize();
}

void ResidentObjective::run_weighted(const Evaluation& evaluation, std::size_t first, u32 members) {
  if (runner_.count_run(true)) record();
  const Amplitudes state = members_of(vectors_, 0, members);
  runner_.run_forward(state, true, true);
  for (std::size_t k = 0; k < observables_.size(); ++k) {
    for (u32 member = 0; member < members; ++member)
      weights_[member] = evaluation.weight(first + member, 0, k);
    observables_[k]->measure_weighted(state, k == 0 ? ProductUse::stored : ProductUse::added,
                                      std::span(weights_).first(members));
  }
  runner_.run_backward(state);
  runner_.site().backend->synchronize();
}

void ResidentObjective::evaluate(const Evaluation& evaluation) {
  const auto work = [&](std::size_t first, u32 members) {
    for (u32 member = 0; member < members; ++member)
      runner_.set_parameters(evaluation.point(first + member), member);
    if (evaluation.wanted == Evaluation::Derivatives::none) run(members, false);
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
      if (evaluation.wanted == Evaluation::Derivatives::products) {
        run_weighted(evaluation, first, members);
      } else {
        run(members, true, which);
      }
      for (u32 member = 0; member < members; ++member)
        runner_.read_gradient(evaluation.gradient(first + member, which), member);
    }
    for (std::size_t k = 0; k < observables_.size(); ++k) {
      const std::span<const double> values = observables_[k]->values();
      for (u32 member = 0; member < members; ++member)
        evaluation.values[((first + member) * observables_.size()) + k] = values[member];
    }
  };
  runner_.in_turns(evaluation.rows, std::ref(work));
}

void ResidentObjective::estimate(std::span<const double> angles, std::span<Estimate> results,
                                 std::uint64_t /*seed*/, std::uint64_t /*first_row*/) {
  const std::size_t slots = runner_.plan().program->angle_count;
  runner_.in_turns(results.size() / observables_.size(), [&](std::size_t first, u32 members) {
    runner_.set_angles(angles.subspan(first * slots, members * slots));
    run(members, false);
    for (std::size_t k = 0; k < observables_.size(); ++k) {
      const std::span<const double> values = observables_[k]->values();
      for (u32 member = 0; member < members; ++member)
        results[((first + member) * observables_.size()) + k] = {values[member]};
    }
  });
}

}  // namespace ketwarp::detail
