#pragma once

#include <memory>
#include <span>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// For a batch of tiny states; otherwise null. It gives the same as the space's own evaluator, which it loads
// only to have a bad number reported by name.
[[nodiscard]] std::unique_ptr<Evaluator> evaluator_by_rows(const SharedSpace& space,
                                                           const LoweredCircuit& circuit,
                                                           std::span<const PauliSum> observables,
                                                           const LoadRequest& request);

}  // namespace ketwarp::detail
