#pragma once

#include <optional>

#include <ketwarp/plan.hpp>

#include "simulator/running/runner.hpp"

namespace ketwarp {

struct Plan::Impl {
  Circuit circuit;
  bool chose_backend = false;  // so it may move to the back end of a state
  Options options;
  PlanSummary summary;
  std::optional<detail::Runner> runner;  // the reference has none

  void prepare(const detail::LoweredCircuit& lowered, const Options& chosen);
};

}  // namespace ketwarp
