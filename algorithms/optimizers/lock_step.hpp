#pragma once

#include <functional>
#include <span>

#include "algorithms/optimizers/probe.hpp"

namespace ketwarp::detail {

// Runs every probe to its end. Whenever all that are left have asked something, `round` is called with them,
// in order and on the caller's thread. If it returns false they are stopped.
void run_in_lock_step(std::span<SearchProbe> probes,
                      const std::function<bool(std::span<SearchProbe* const>)>& round);

}  // namespace ketwarp::detail
