// What plans would cost, on this machine or on each rank of a cluster that need not exist.
#pragma once

#include <ketwarp/plan.hpp>

#include "simulator/prepare/choose_space.hpp"

namespace ketwarp::detail {

class CostForecast {
 public:
  // A cluster of one rank stands for what `options` would really do.
  CostForecast(const Options& options, const Demand& demand, const Cluster& cluster = {});

  // Each follows those before it.
  void add(const RunCost& cost);
  // Plans the circuit for one run from natural order, and unless `from_zero` back to it.
  void add(const LoweredCircuit& circuit, bool from_zero);

  [[nodiscard]] PlanSummary summary(u64 gates) const;

 private:
  [[nodiscard]] bool has_plans() const { return traits_of(options_.backend).is_optimised; }

  Cluster cluster_;
  int qubits_;
  Share share_;
  int local_qubits_ = 0;
  Options options_;  // of one rank by itself
  RunCost total_;
};

// Of one run in the sector that was chosen.
[[nodiscard]] PlanSummary summarize_sector(const LoweredCircuit& circuit, const SpaceChoice& choice);

}  // namespace ketwarp::detail
