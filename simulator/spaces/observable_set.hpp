#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "simulator/spaces/diagonal_terms.hpp"

namespace ketwarp::detail {

// The values of several observables on states of all 2^n amplitudes. Their diagonal terms come from one read
// of each state. It must not outlive the back end.
class ObservableSet {
 public:
  // Null unless that is quicker than measuring each by itself.
  [[nodiscard]] static std::unique_ptr<ObservableSet> load(DeviceBackend& backend,
                                                           std::span<const PauliSum> observables,
                                                           const Layout& layout, u32 batch);

  // Queues the work, which can be recorded.
  void measure(const Amplitudes& states);
  // Once the back end has synchronised.
  [[nodiscard]] double value(u32 member, std::size_t observable) const;

  explicit ObservableSet(std::span<const PauliSum> observables) : diagonal_(observables) {}

 private:
  DiagonalTerms diagonal_;
  std::unique_ptr<LoadedParities> parities_;
  std::vector<std::unique_ptr<LoadedPauliSum>> others_;  // null for a diagonal observable
};

}  // namespace ketwarp::detail
