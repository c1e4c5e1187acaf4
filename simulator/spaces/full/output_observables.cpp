#include "simulator/spaces/full/output_observables.hpp"

#include "linalg/runtime/bits.hpp"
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

OutputObservables::OutputObservables(const Placement& placement, std::span<const PauliSum> observables,
                                     const Layout& layout, u32 batch, bool backward)
    : weights_(batch) {
  DeviceBackend& backend = *placement.backend;
  // A single observable has the same value to the last bit with and without its gradient.
  if (observables.size() > 1) together_ = ObservableSet::load(backend, observables, layout, batch);
  if (together_ && !backward) return;
  for (const PauliSum& observable : observables)
    each_.push_back(backend.load(place_observable(observable, layout), layout.qubits, batch));
  if (backward && is_worth_merging(observables, placement.options, layout.qubits))
    merged_ = backend.load(place_observables(observables, layout), layout.qubits, batch);
}

void OutputObservables::queue_values(const Amplitudes& states) {
  if (together_) return together_->measure(states);
  for (const auto& observable : each_) observable->measure(states, false);
}

void OutputObservables::queue_product(const Amplitudes& states, std::size_t observable) {
  each_[observable]->measure(states, true);
}

void OutputObservables::queue_weighted(const Amplitudes& states, std::span<const double> weights,
                                       bool has_values) {
  if (merged_) {
    if (!has_values) queue_values(states);
    return merged_->measure_weighted(states, ProductUse::stored, weights);
  }
  for (std::size_t k = 0; k < each_.size(); ++k) {
    for (u32 member = 0; member < states.batch; ++member)
      weights_[member] = weights[(member * each_.size()) + k];
    each_[k]->measure_weighted(states, k == 0 ? ProductUse::stored : ProductUse::added,
                               std::span(weights_).first(states.batch));
  }
}

double OutputObservables::value(Call last, u32 member, std::size_t observable) const {
  const bool are_together = together_ && (last == Call::values || (last == Call::weighted && merged_));
  return are_together ? together_->value(member, observable) : each_[observable]->values()[member];
}

}  // namespace ketwarp::detail
