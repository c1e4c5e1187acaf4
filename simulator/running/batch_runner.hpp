// Planning for many states at once, and how many of them to hold.
#pragma once

#include <cstddef>

#include <ketwarp/array.hpp>

#include "simulator/running/runner.hpp"

namespace ketwarp::detail {

struct BatchRequest {
  std::size_t rows = 1;  // in a usual call
  double calls = 1;
  bool backward = false;
  bool global_phase = false;
  bool natural_exit = false;
  int other_vectors = 0;  // that the caller has yet to allocate
};

// For runs from |0...0>. Its capacity is at most `rows`, and changes neither the plan nor any result.
[[nodiscard]] Runner make_batch_runner(const Site& site, const LoweredCircuit& circuit,
                                       const BatchRequest& request);

// Uninitialised: [member][vector][amplitude], or [member][amplitude] without `vectors`.
[[nodiscard]] Array allocate_states(const Runner& runner, std::size_t members, int vectors = 0);
// The first vector of `count` members of such an array.
[[nodiscard]] Amplitudes members_of(const Array& states, std::size_t first, u32 count);

}  // namespace ketwarp::detail
