#include "simulator/spaces/observable_set.hpp"

#include <algorithm>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {

std::unique_ptr<ObservableSet> ObservableSet::load(DeviceBackend& backend,
                                                   std::span<const PauliSum> observables,
                                                   const Layout& layout, u32 batch) {
  constexpr std::size_t kReadsOfTransform = 3;
  auto set = std::make_unique<ObservableSet>(observables);
  std::vector<u64> masks = set->diagonal_.masks();
  // Each member sends a number for each product to the host, which has to be little beside its state or its
  // results.
  const std::size_t most_products = std::max(bit(layout.qubits) / 16, 4 * observables.size());
  if (set->diagonal_.reads_apart() <= kReadsOfTransform || masks.size() > most_products) return nullptr;

  for (u64& mask : masks) mask = layout.to_stored(mask);
  set->parities_ = backend.load_parities(masks, layout.qubits, batch);
  for (const PauliSum& observable : observables) {
    const PauliTable table = place_observable(off_diagonal(observable), layout);
    set->others_.push_back(table.terms.empty() ? nullptr : backend.load(table, layout.qubits, batch));
  }
  return set;
}

void ObservableSet::measure(const Amplitudes& states) {
  parities_->measure(states);
  for (const auto& terms : others_) {
    if (terms) terms->measure(states, false);
  }
}

double ObservableSet::value(u32 member, std::size_t observable) const {
  const std::size_t count = diagonal_.masks().size();
  const double diagonal = diagonal_.value(observable, parities_->values().subspan(member * count, count));
  return others_[observable] ? diagonal + others_[observable]->values()[member] : diagonal;
}

}  // namespace ketwarp::detail
