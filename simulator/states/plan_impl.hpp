#pragma once

#include <memory>

#include <ketwarp/plan.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp {

struct Plan::Impl {
  Circuit circuit;
  bool chose_backend = false;  // so it may move to the back end of a state
  PlanSummary summary;
  std::unique_ptr<detail::CircuitRunner> runner;

  [[nodiscard]] const Options& options() const { return runner->placement().options; }
  void load(const Options& where);
};

}  // namespace ketwarp
