// The observables that are a circuit's outputs, on a batch of full states: their values, and the vector
// lambda from which the way back starts. That goes directly after each member's psi.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "simulator/placement/placement.hpp"
#include "simulator/spaces/observable_set.hpp"

namespace ketwarp::detail {

// It must not outlive the back end.
class OutputObservables {
 public:
  enum class Call : std::uint8_t { values, product, weighted };

  // Without `backward`, it gives only values.
  OutputObservables(const Placement& placement, std::span<const PauliSum> observables, const Layout& layout,
                    u32 batch, bool backward);

  // These two can be recorded. A product gives the value of its own observable only.
  void queue_values(const Amplitudes& states);
  void queue_product(const Amplitudes& states, std::size_t observable);
  // For the sum of all, times `weights` [member][observable]. It gives all values too, unless the call before
  // did.
  void queue_weighted(const Amplitudes& states, std::span<const double> weights, bool has_values);

  // Once the back end has synchronised. The call is named, since a recording may have made it.
  [[nodiscard]] double value(Call last, u32 member, std::size_t observable) const;

 private:
  std::vector<std::unique_ptr<LoadedPauliSum>> each_;
  std::unique_ptr<ObservableSet> together_;  // for values; may be null
  std::unique_ptr<LoadedPauliSum> merged_;   // for weighted sums; may be null
  std::vector<double> weights_;              // of one observable
};

}  // namespace ketwarp::detail
