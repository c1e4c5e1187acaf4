#include "simulator/spaces/sector/sector_evaluator.hpp"

#include <algorithm>
#include <utility>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {

constexpr double kRunsWorthRecording = 8;

SectorEvaluator::SectorEvaluator(SharedStorage storage, std::unique_ptr<SectorRunner> runner,
                                 Operators observables, SectorObservableSet together,
                                 const LoadRequest& request)
    : storage_(std::move(storage)),
      runner_(std::move(runner)),
      observables_(std::move(observables)),
      together_(std::move(together)),
      vectors_(storage_->allocate({vectors_for(observables_.size(), request.backward), runner_->capacity()})),
      tables_(storage_->tables()),
      parts_(tables_.allocate<double>(u64{runner_->capacity()} * storage_->overlap_parts())),
      values_(tables_.allocate<double>(observables_.size() * runner_->capacity())),
      weights_(tables_.allocate<double>(observables_.size() * runner_->capacity())),
      // A short evaluation is bound by the cost of its launches.
      records_(request.runs >= kRunsWorthRecording && !runner_->is_long()) {
  u64 scratch = 0;
  for (const auto& observable : observables_)
    scratch = std::max(scratch, observable->scratch_for(runner_->capacity()));
  scratch_ = {tables_.allocate<double>(scratch), scratch};
}

void SectorEvaluator::queue_value(std::size_t observable, u32 members, int product) {
  observables_[observable]->queue_product(vectors(0, members), vectors(product, members), scratch_);
  storage_->queue_overlaps(vectors(0, members), vectors(product, members), parts_,
                           values_ + (observable * runner_->capacity()));
}

void SectorEvaluator::queue(u32 members, bool with_gradient, std::size_t only) {
  runner_->run_forward(vectors(0, members), /*from_zero=*/true, with_gradient);
  for (std::size_t k = 0; k < observables_.size(); ++k) {
    if (!with_gradient || k == only) queue_value(k, members, 1);
  }
  if (with_gradient) runner_->run_backward(vectors(0, members), vectors(1, members));
}

void SectorEvaluator::run(u32 members, bool with_gradient, std::size_t only) {
  poll_progress();
  if (!records_ || members != runner_->capacity() || only != 0) return queue(members, with_gradient, only);
  std::function<void()>& replay = replays_[with_gradient ? 1 : 0];
  if (!replay)
    replay = storage_->placement().backend->record([=, this] { queue(members, with_gradient, 0); });
  replay();
}

void SectorEvaluator::run_together(const Evaluation& evaluation, std::size_t first, u32 members) {
  runner_->run_forward(vectors(0, members), /*from_zero=*/true, /*then_backward=*/false);
  for (std::size_t k = 0; k < observables_.size(); ++k) {
    if (!together_.serves(k)) queue_value(k, members, 1);
  }
  for (u32 member = 0; member < members; ++member) {
    together_.measure(*storage_, vectors_.at(0, 0).at(0, member),
                      evaluation.values.subspan((first + member) * observables_.size(), observables_.size()));
  }
}

void SectorEvaluator::run_weighted(const Evaluation& evaluation, std::size_t first, u32 members) {
  std::vector<double> weights(observables_.size() * members);
  for (std::size_t at = 0; at < weights.size(); ++at)
    weights[at] = evaluation.weight(first + (at % members), 0, at / members);
  storage_->kernels().copy(weights_, weights.data(), std::span(weights).size_bytes());
  runner_->run_forward(vectors(0, members), /*from_zero=*/true, /*then_backward=*/true);
  for (std::size_t k = 0; k < observables_.size(); ++k) {
    const int product = k == 0 ? 1 : 2;
    queue_value(k, members, product);
    storage_->kernels().run_elements(
        WeighJob{vectors(product, members), vectors(1, members), weights_ + (k * members), k != 0});
  }
  runner_->run_backward(vectors(0, members), vectors(1, members));
}

void SectorEvaluator::evaluate(const Evaluation& evaluation) {
  const auto work = [&](std::size_t first, u32 members) {
    for (u32 member = 0; member < members; ++member)
      runner_->set_parameters(evaluation.point(first + member), member);
    runner_->bind(members);
    const bool values_alone = evaluation.wanted == Evaluation::Derivatives::none;
    if (values_alone)
      together_.serves_any() ? run_together(evaluation, first, members) : run(members, false, 0);
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
      evaluation.wanted == Evaluation::Derivatives::products ? run_weighted(evaluation, first, members)
                                                             : run(members, true, which);
      runner_->fetch_overlaps(members);
      for (u32 member = 0; member < members; ++member)
        runner_->read_gradient(evaluation.gradient(first + member, which), member);
    }
    const std::vector<double> values = tables_.download(values_, observables_.size() * runner_->capacity());
    for (std::size_t k = 0; k < observables_.size(); ++k) {
      if (values_alone && together_.serves(k)) continue;
      for (u32 member = 0; member < members; ++member)
        evaluation.set(first + member, k, {values[(k * runner_->capacity()) + member]});
    }
  };
  runner_->in_turns(evaluation.rows, std::ref(work));
}

}  // namespace ketwarp::detail
