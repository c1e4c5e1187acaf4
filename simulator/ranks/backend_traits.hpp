// What the choices before a run must know of each back end. The run itself goes through a StateSpace.
#pragma once

#include <ketwarp/options.hpp>

namespace ketwarp::detail {

struct BackendTraits {
  bool is_optimised = true;  // by passes, plans and fused gates
  bool is_parallel = true;   // over threads or ranks
  bool has_single_precision = true;
  int fewest_vectors = 1;
  double gate_bytes_per_second = 0;  // of a state, on a GPU or on each core
};

// Backend::automatic stands for the two that it chooses from.
[[nodiscard]] constexpr BackendTraits traits_of(Backend backend) {
  switch (backend) {
    case Backend::gpu: return {.gate_bytes_per_second = 6e13};
    case Backend::reference:  // It works on a copy.
      return {.is_optimised = false,
              .is_parallel = false,
              .has_single_precision = false,
              .fewest_vectors = 2,
              .gate_bytes_per_second = 3e9};
    case Backend::automatic:
    case Backend::cpu: break;
  }
  return {.gate_bytes_per_second = 3e10};
}

}  // namespace ketwarp::detail
