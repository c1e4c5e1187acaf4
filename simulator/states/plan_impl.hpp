#pragma once

#include <memory>

#include <ketwarp/plan.hpp>

#include "simulator/states/state_holder.hpp"

namespace ketwarp {

struct Plan::Impl {
  Circuit circuit;
  Options options;             // with the back end that it is for, and for a full state its distribution
  bool chose_backend = false;  // so it may move to the back end of a state
  PlanSummary summary = {};
  std::unique_ptr<detail::CircuitRunner> runner =
      nullptr;                        // for the full space; a plan for a sector loads it when needed
  detail::SectorLoad in_sector = {};  // as it was last applied there

  // Plans for the full space.
  void load(detail::ReducedCircuit reduced, const Options& where);
};

}  // namespace ketwarp
