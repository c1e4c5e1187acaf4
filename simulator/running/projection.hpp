// What plans would cost, on this machine or on each rank of a cluster that need not exist.
#pragma once

#include <ketwarp/plan.hpp>

#include "simulator/planner/planner.hpp"
#include "simulator/running/placement.hpp"

namespace ketwarp::detail {

class Projection {
 public:
  // A cluster of one rank stands for what `options` would really do.
  Projection(const Options& options, const Demand& demand, const Cluster& cluster = {});

  // The reference has none: each gate is a pass.
  [[nodiscard]] bool has_plans() const { return options_.backend != Backend::reference; }
  [[nodiscard]] bool is_spread() const { return share_.rank_bits != 0; }
  // For one run, from natural order.
  [[nodiscard]] PlanRequest request(std::size_t angle_count) const;

  // Each follows those before it.
  void add(const PlannedCircuit& plan);
  void add_passes(u64 passes) { passes_ += passes; }

  [[nodiscard]] PlanSummary summary(u64 gates) const;

 private:
  Cluster cluster_;
  int qubits_;
  Share share_;
  int local_qubits_ = 0;
  Options options_;  // of one rank by itself
  u64 passes_ = 0;
  u64 table_bytes_ = 0;
  u64 exchanges_ = 0;
  double shares_sent_ = 0;
};

}  // namespace ketwarp::detail
